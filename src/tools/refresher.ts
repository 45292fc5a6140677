import { hasAccounts, isPersonal, SHARED } from '../accounts/account.ts';
import type { Settings } from '../settings/schema.ts';
import type { SettingsStore } from '../settings/store.ts';
import { type Database, statement } from '../store/database.ts';
import { UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { NO_TOOLS, toolSettingsOf } from './bot-tools.ts';
import type { Catalogue } from './catalogue.ts';
import { describeChange } from './change.ts';
import { ANONYMOUS } from './listers.ts';
import { type Listing, MAX_LISTING_MS } from './listing.ts';
import { type NamedServer, serversIn } from './server.ts';
import { type Protocol, SignInNeeded, type ToolChange } from './tool.ts';

type Parts = {
  database: Database;
  catalogue: Catalogue;
  log: Log;
  settings: Pick<SettingsStore, 'known'>;
  list(named: NamedServer, lister: string, likely?: Protocol): Promise<Listing>;
};

export const TICK_MS = 5000;
const FRESH_MS = 5 * 60_000;
const RETRY_MS = 10_000;
const CLAIM_MS = 2 * MAX_LISTING_MS;

// Another process may keep a server of the same name at another address, as a terminal's demo does. So besides the
// addresses that this process saw replaced, only those that nobody has listed for a while are dropped.
const REGISTER = statement(
  'register-tool-servers',
  `WITH dropped AS (
     DELETE FROM "ToolServer"
     WHERE name = ANY($2) AND id <> ALL($1) AND (id = ANY($3) OR "dueAt" < now() - interval '1 hour'))
   INSERT INTO "ToolServer" (id, name, "dueAt")
   SELECT *, now() + interval '${CLAIM_MS} ms' FROM unnest($1::text[], $2::text[]) ON CONFLICT DO NOTHING`,
);
const CLAIM_DUE = statement<{ id: string }>(
  'claim-tool-servers',
  `UPDATE "ToolServer" SET "dueAt" = now() + interval '${CLAIM_MS} ms'
   WHERE id = ANY($1) AND "dueAt" <= now() RETURNING id`,
);
const SCHEDULE = statement(
  'schedule-tool-server',
  `UPDATE "ToolServer" SET "dueAt" = now() + $2 * interval '1 ms' WHERE id = $1`,
);
const CLAIM_ACCOUNT = statement<{ id: string }>(
  'claim-account-listing',
  `UPDATE "Account" SET "listedAt" = now()
   WHERE "serverId" = $1 AND owner = $2 AND "listedAt" < now() - interval '${FRESH_MS} ms' RETURNING id`,
);

/** Keeps the catalogue fresh for the servers in this process's settings, and touches no others. */
export function createRefresher({ database, catalogue, log, settings: store, list }: Parts) {
  let watched: NamedServer[] = [];
  let bots: Settings['bots'][string][] = [];
  let listener: ((change: ToolChange) => Promise<void>) | undefined;
  let announcing = false;
  let closed = false;
  /** Addresses of servers that said their tools changed. They wait for the tick, however often they say so. */
  const stale = new Set<string>();
  const running = new Set<Promise<unknown>>();

  const warn = (error: unknown) => log.warn({ error }, 'Could not keep up with a tool server');

  function inBackground(work: Promise<unknown>) {
    const done = work.catch(warn).finally(() => running.delete(done));
    running.add(done);
  }

  /** Lists a server's tools into the catalogue, and gives their number. */
  async function listFor(named: NamedServer, lister: string): Promise<number> {
    const { id, name } = named;
    const before = await catalogue.load(id);
    const listing = await list(named, lister, before.protocol);
    // A process that only takes sign-ins watches no servers, and so was given no bots.
    const namers = watched.length > 0 ? bots : Object.values(store.known().bots);
    // An entry that switches a tool off is no sign that an admin trusts it.
    const isNamed = (tool: string) =>
      namers.some((bot) => `${name}/${tool}` in bot.tools && toolSettingsOf(bot, name, tool));
    await catalogue.save(id, listing, { named: isNamed, lister, before });
    return listing.definitions.length;
  }

  /** Gives the problem, if there is one. Nobody's own account is used unless they act themselves. */
  async function relist(named: NamedServer): Promise<string | undefined> {
    const { id, name, server } = named;
    let problem: string | undefined;
    let waitsForPerson = false;
    try {
      const count = await listFor(named, isPersonal(server) ? ANONYMOUS : SHARED);
      if (count === 0 && !hasAccounts(server)) problem = NO_TOOLS;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      problem = error.message;
      waitsForPerson = error instanceof SignInNeeded;
      if (closed) return problem;
      if (await catalogue.saveProblem(id, problem)) log.info({ server: name, problem }, 'Could not list tools');
    }
    await database.run(SCHEDULE, id, problem && !waitsForPerson ? RETRY_MS : FRESH_MS);
    return waitsForPerson && isPersonal(server) ? undefined : problem;
  }

  async function relistIfDue(named: NamedServer, person: string) {
    if ((await database.run(CLAIM_ACCOUNT, named.id, person)).length > 0) await listFor(named, person);
  }

  /** One change at a time: each holds a database connection while the listener, which needs another, runs. */
  async function announce() {
    const tell = listener;
    if (!tell || announcing || closed) return;
    announcing = true;
    try {
      for (const { id, name } of watched) {
        const waiting = (await catalogue.load(id)).tools.filter((tool) => tool.state !== 'pinned' && !tool.announced);
        for (const tool of waiting) {
          const change = bots.some((bot) => toolSettingsOf(bot, name, tool.name)) && (await describeChange(name, tool));
          if (change) await catalogue.announce(tool, () => tell(change)).catch(warn);
        }
      }
    } finally {
      announcing = false;
    }
  }

  async function tick() {
    if (watched.length === 0) return;
    const ids = watched.map(({ id }) => id);
    const due = new Set((await database.run(CLAIM_DUE, ids)).map(({ id }) => id));
    const changed = new Set(stale);
    stale.clear();
    for (const each of watched) {
      if (due.has(each.id) || changed.has(each.server.url)) inBackground(relist(each).then(announce));
    }
    await announce();
  }
  const timer = setInterval(() => inBackground(tick()), TICK_MS).unref();

  return {
    async refresh(settings: Settings): Promise<string[]> {
      const before = watched.map(({ id }) => id);
      const now = serversIn(settings).filter(({ server }) => server.enabled);
      watched = now;
      bots = Object.values(settings.bots);
      await database.run(
        REGISTER,
        now.map(({ id }) => id),
        now.map(({ name }) => name),
        before,
      );
      const sentences = now.map(async (each) => {
        const problem = await relist(each);
        inBackground(announce());
        return problem ? [`The tool server ${each.name} is not available. ${problem}`] : [];
      });
      return (await Promise.all(sentences)).flat();
    },

    listFor: async (named: NamedServer, owner: string) => void (await listFor(named, owner)),

    /** A person used their own account, which is the time to see what the server lists to them. */
    noteUse: (named: NamedServer, person: string) => inBackground(relistIfDue(named, person)),

    markStale: (url: string) => void stale.add(url),

    onChange(given: typeof listener) {
      listener = given;
    },

    async close() {
      closed = true;
      clearInterval(timer);
      while (running.size > 0) await Promise.all(running);
    },
  };
}
