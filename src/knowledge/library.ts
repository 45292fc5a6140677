import { statement } from '../store/database.ts';
import { pause } from '../support/time.ts';
import { createEmbedder } from './embedder.ts';
import { follow } from './follower.ts';
import type { Passage } from './knowledge.ts';
import { createInterpreter } from './meaning.ts';
import { createMeaningIndex } from './meaning-index.ts';
import type { KnowledgeParts } from './open.ts';
import { FINDABLE, KNOWLEDGE_CHANGED, VECTORS_ADDED } from './sources.ts';
import { createWordIndex } from './word-index.ts';

/** A search waits this long for the index to catch up, and then makes do with what there is. */
const CATCH_UP_MS = 300;
const FUSED = 30;
/** The constant of reciprocal rank fusion (Cormack, Clarke and Büttcher, 2009). */
const RANK_OFFSET = 60;

const READ = statement<{ passage: Passage }>(
  'read-passages',
  `SELECT json_strip_nulls(json_build_object(
     'text', text, 'title', title, 'url', url, 'heading', heading, 'page', page)) AS passage
   FROM ${FINDABLE} JOIN "KnowledgePassage" passage ON passage."documentId" = document.id
   WHERE bot = $1 AND passage.id = ANY($2) ORDER BY array_position($2, passage.id)`,
);

function fuse(rankings: number[][]): number[] {
  const scores = new Map<number, number>();
  for (const ranking of rankings) {
    for (const [rank, id] of ranking.entries()) scores.set(id, (scores.get(id) ?? 0) + 1 / (RANK_OFFSET + rank));
  }
  return [...scores].sort(([, one], [, other]) => other - one).map(([id]) => id);
}

/** The bots' indexes in this process. They hold only ids: text is read from Postgres, which has the last word. */
export function createLibrary(parts: KnowledgeParts, signal: AbortSignal) {
  const { database, session, log, env } = parts;
  const model = env.ERRAND_EMBEDDING_MODEL;
  const interpret = model ? createInterpreter(createEmbedder(parts, model), log) : undefined;
  const report = (error: unknown) => void (signal.aborted || log.warn({ error }, 'Could not index knowledge'));

  function openShelf(bot: string) {
    const words = createWordIndex(database, bot, signal);
    const meanings = model ? createMeaningIndex(database, bot, model, signal) : undefined;
    let isLoaded = false;
    let hasShrunk = false;
    const vectors = follow(async () => {
      const afresh = hasShrunk;
      hasShrunk = false;
      await meanings?.update(afresh);
    }, report);
    const terms = follow(async () => {
      if (await words.update()) {
        hasShrunk = true;
        vectors.changed();
      }
      isLoaded = true;
    }, report);

    const caughtUp = () => Promise.allSettled([terms.caughtUp(), vectors.caughtUp()]);

    async function rank(query: string, limit: number): Promise<number[]> {
      const meaning = interpret?.(query);
      if (!terms.isCurrent() || !vectors.isCurrent()) await Promise.race([caughtUp(), pause(CATCH_UP_MS)]);
      const depth = Math.max(limit, FUSED);
      const byWords = isLoaded ? words.search(query, depth) : await words.skim(query, depth);
      const wanted = await meaning;
      return (wanted && meanings ? fuse([byWords, await meanings.search(wanted, depth)]) : byWords).slice(0, limit);
    }
    return { terms, vectors, caughtUp, rank };
  }

  const shelves = new Map<string, ReturnType<typeof openShelf>>();
  function shelfOf(bot: string) {
    const shelf = shelves.get(bot) ?? openShelf(bot);
    shelves.set(bot, shelf);
    return shelf;
  }
  for (const topic of [KNOWLEDGE_CHANGED, 'settings']) {
    session.on(topic, () => shelves.forEach(({ terms }) => void terms.changed()));
  }
  session.on(VECTORS_ADDED, () => shelves.forEach(({ vectors }) => void vectors.changed()));

  return {
    prepare: (bot: string) => shelfOf(bot).caughtUp(),
    async search(bot: string, query: string, limit: number): Promise<Passage[]> {
      const ids = await shelfOf(bot).rank(query, limit);
      return ids.length > 0 ? (await database.run(READ, bot, ids)).map(({ passage }) => passage) : [];
    },
  };
}
