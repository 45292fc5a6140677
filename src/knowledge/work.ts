import type { Core } from '../core.ts';
import { statement } from '../store/database.ts';
import { batched } from '../support/batch.ts';
import { pause } from '../support/time.ts';
import { INGESTION, KNOWLEDGE_CHANGED, matchSettings } from './sources.ts';

const SWEEP_MS = 5000;
const SOURCES_AT_ONCE = 3;

const DUE = statement<{ id: number }>(
  'due-sources',
  'SELECT id FROM "KnowledgeSource" WHERE asked > answered ORDER BY id',
);

/** Reads the sources that are due. A job or a change of settings prompts a look, and the sweep makes up for lost ones. */
export async function keepIngesting(core: Core, signal: AbortSignal): Promise<void> {
  const report = (error: unknown) => {
    if (!signal.aborted) core.log.warn({ error }, 'Could not read knowledge; it will be tried again');
  };
  const running = new Map<number, Promise<void>>();
  /** Sources that another process has, or that just broke off. They wait for the next sweep. */
  const resting = new Set<number>();

  async function run(id: number) {
    const { ingestIfFree } = await import('./ingest.ts');
    if (!(await ingestIfFree(core, id, signal).catch(report))) resting.add(id);
    running.delete(id);
    await look();
  }

  const lookOnce = batched(async () => {
    await matchSettings(core);
    for (const { id } of await core.database.run(DUE)) {
      if (running.size < SOURCES_AT_ONCE && !running.has(id) && !resting.has(id)) running.set(id, run(id));
    }
    return [];
  });
  async function look(): Promise<void> {
    if (!signal.aborted) await lookOnce(undefined).catch(report);
  }

  const worker = core.queues?.work(INGESTION, () => void look());
  core.session.on('settings', () => void look());
  do {
    resting.clear();
    await look();
  } while (await pause(SWEEP_MS, signal));
  await Promise.all([worker?.close(), ...running.values()]);
}

const EMBED_EVERY_MS = 250;
const EMBED_RETRY_MS = 10_000;

/** Embeds what the model has not seen: at the start, in case the model is new, and after each change. */
export async function keepEmbedding(core: Core, signal: AbortSignal): Promise<void> {
  if (!core.env.ERRAND_EMBEDDING_MODEL) return;
  const { embedPassages } = await import('./embed-passages.ts');
  let isBehind = true;
  core.session.on(KNOWLEDGE_CHANGED, () => (isBehind = true));
  do {
    if (!isBehind) continue;
    isBehind = false;
    if (await embedPassages(core, signal)) continue;
    isBehind = true;
    await pause(EMBED_RETRY_MS, signal);
  } while (await pause(EMBED_EVERY_MS, signal));
}
