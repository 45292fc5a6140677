import type { Core } from '../core.ts';
import { statement } from '../store/database.ts';
import { type Follower, follow } from './follower.ts';
import type { Knowledge } from './knowledge.ts';
import type { createLibrary } from './library.ts';
import { FINDABLE, KNOWLEDGE_CHANGED } from './sources.ts';

export type KnowledgeParts = Pick<Core, 'database' | 'session' | 'env' | 'outbound' | 'log'>;

const BOTS = statement<{ bot: string }>('bots-with-knowledge', `SELECT DISTINCT bot FROM ${FINDABLE}`);

/** Knows which bots have knowledge. The code that searches is loaded once one of them does. */
export function openKnowledge(parts: KnowledgeParts): Knowledge & { close(): Promise<void> } {
  const { database, session, log } = parts;
  const closing = new AbortController();
  const report = (error: unknown) => void (closing.signal.aborted || log.warn({ error }, 'Could not list knowledge'));
  let bots = new Set<string>();
  let listing: Follower | undefined;
  let loading: Promise<ReturnType<typeof createLibrary>> | undefined;
  let prepares = false;

  function library() {
    loading ??= import('./library.ts').then(({ createLibrary }) => createLibrary(parts, closing.signal));
    return loading;
  }

  async function listBots() {
    bots = new Set((await database.run(BOTS)).map(({ bot }) => bot));
    if (prepares) void loadIndexes().catch(report);
  }
  const loadIndexes = () => Promise.all([...bots].map(async (bot) => (await library()).prepare(bot)));
  for (const topic of [KNOWLEDGE_CHANGED, 'settings']) session.on(topic, () => listing?.changed());

  function listed() {
    listing ??= follow(listBots, report);
    return listing.caughtUp();
  }

  async function has(bot: string) {
    await listed();
    return bots.has(bot);
  }

  return {
    has,
    search: async (bot, query, limit) =>
      query.trim() && (await has(bot)) ? (await library()).search(bot, query, limit) : [],
    async prepare() {
      prepares = true;
      await listed().then(loadIndexes).catch(report);
    },
    close: async () => closing.abort(),
  };
}
