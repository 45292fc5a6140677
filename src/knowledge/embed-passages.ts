import type { Core } from '../core.ts';
import { quantize, signsOf } from '../search/vectors.ts';
import { statement } from '../store/database.ts';
import { createEmbedder, Rejected } from './embedder.ts';
import { VECTORS_ADDED } from './sources.ts';

/** Within every provider's limit for one call. */
const BATCH = 32;
const DEADLINE_MS = 120_000;
const HARMLESS_TEXT = 'Hello.';

const UNSEEN = statement<{ id: number; text: string }>(
  'unembedded-passages',
  `SELECT id, concat_ws(E'\\n', (SELECT title FROM "KnowledgeDocument" WHERE id = "documentId"), heading, text) AS text
   FROM "KnowledgePassage" passage
   WHERE id > $2 AND (SELECT model FROM "KnowledgeVector" WHERE "passageId" = passage.id) IS DISTINCT FROM $1
   ORDER BY id LIMIT ${BATCH}`,
);
const SAVE = statement(
  'save-vectors',
  `INSERT INTO "KnowledgeVector" ("passageId", model, vector, signs)
   SELECT id, $1, vector, signs FROM unnest($2::int[], $3::bytea[], $4::bytea[]) new (id, vector, signs)
   JOIN "KnowledgePassage" passage USING (id) FOR KEY SHARE OF passage
   ON CONFLICT ("passageId") DO UPDATE
   SET id = excluded.id, model = excluded.model, vector = excluded.vector, signs = excluded.signs`,
);

/** Embeds the passages that the current model has not seen, in one process at a time. Says whether it got through. */
export async function embedPassages(core: Core, stop: AbortSignal): Promise<boolean> {
  try {
    const lock = await core.session.tryLock('knowledge:embedding');
    if (lock) await embedUnseen(core, AbortSignal.any([stop, lock.lost])).finally(lock.unlock);
    return lock !== undefined;
  } catch (error) {
    if (!stop.aborted) core.log.warn({ error }, 'Could not embed passages; they are found by their words meanwhile');
    return false;
  }
}

async function embedUnseen(core: Core, signal: AbortSignal): Promise<void> {
  const { database, session, env, log } = core;
  const model = env.ERRAND_EMBEDDING_MODEL;
  if (!model) return;
  const embed = createEmbedder(core, model);
  const embedNow = (texts: string[]) =>
    embed(texts, 'DOCUMENT', AbortSignal.any([signal, AbortSignal.timeout(DEADLINE_MS)]));
  for (let after: number | undefined = 0; ; ) {
    const passages: { id: number; text: string }[] = await database.run(UNSEEN, model, after);
    if (passages.length === 0) return;
    const texts = passages.map(({ text }) => text);
    const vectors = await embedAccepted(embedNow, texts);
    const ids = passages.map(({ id }) => id);
    const rejected = ids.filter((_, at) => vectors[at]?.length === 0);
    if (rejected.length > 0) log.warn({ rejected }, `${model} rejects some passages; they are found by their words`);
    const bytes = vectors.map((vector) => Buffer.from(quantize(vector).buffer));
    await database.run(SAVE, model, ids, bytes, vectors.map(signsOf));
    await session.send(VECTORS_ADDED);
    after = ids.at(-1);
  }
}

/** Halves a rejected batch to find the texts at fault. Each gets an empty vector, so that it is not sent again. */
async function embedAccepted(embed: (texts: string[]) => Promise<number[][]>, texts: string[]): Promise<number[][]> {
  const attempt = () => embed(texts).catch((error) => (error instanceof Rejected ? undefined : Promise.reject(error)));
  const vectors = await attempt();
  if (vectors) return vectors;
  if (texts.length > 1) {
    const half = texts.length >> 1;
    return [...(await embedAccepted(embed, texts.slice(0, half))), ...(await embedAccepted(embed, texts.slice(half)))];
  }
  // A wrong key or an outage can look the same, so the text is blamed only if it fails right after another has passed.
  await embed([HARMLESS_TEXT]);
  return (await attempt()) ?? [[]];
}
