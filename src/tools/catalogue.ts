import { SHARED } from '../accounts/account.ts';
import type { Database } from '../store/database.ts';
import type { ToolDefinition } from '../store/generated/client.ts';
import type { Signals } from '../store/signals.ts';
import { type Definition, digest } from './definition.ts';
import { ANONYMOUS, listersOf, speaksFor } from './listers.ts';
import type { Listing } from './listing.ts';
import type { Protocol } from './tool.ts';

export type StoredTool = {
  serverId: string;
  name: string;
  pinned: Definition;
  latest: Definition;
  state: 'pinned' | 'changed' | 'new';
  fingerprint: string;
  /** Whether admins have been told about this fingerprint. */
  announced: boolean;
};

/** Its tools are in the order of their names. */
export type StoredServer = { protocol?: Protocol; problem?: string; tools: StoredTool[] };

/** `before` is what was stored when the listing was asked for. */
type Circumstances = { named(tool: string): boolean; lister: string; before: StoredServer };

export type Catalogue = ReturnType<typeof createCatalogue>;

const TOPIC = 'tools';
const TRANSACTION = { maxWait: 10_000, timeout: 30_000 };

function toStored(row: ToolDefinition): StoredTool {
  const { serverId, name } = row;
  const latest: Definition = JSON.parse(row.latest);
  const pinned: Definition = JSON.parse(row.pinned);
  const fingerprint = digest(serverId, latest);
  const unchanged = row.pinned === row.latest || digest(serverId, pinned) === fingerprint;
  const state = row.accepted ? (unchanged ? 'pinned' : 'changed') : 'new';
  return { serverId, name, pinned, latest, state, fingerprint, announced: row.announced === fingerprint };
}

/** The stored tools of every server, with a copy in memory that is dropped when any process changes them. */
export function createCatalogue(database: Database, signals: Signals) {
  const loaded = new Map<string, Promise<StoredServer>>();
  let version = 0;

  function forget(serverId?: string) {
    version++;
    if (serverId) loaded.delete(serverId);
    else loaded.clear();
  }
  signals.on(TOPIC, forget);

  async function changed(serverId: string) {
    forget(serverId);
    await signals.send(TOPIC, serverId);
  }

  async function read(id: string): Promise<StoredServer> {
    const include = { tools: { where: { listed: true } } };
    const row = await database.prisma.toolServer.findUnique({ where: { id }, include });
    return {
      protocol: (row?.protocol ?? undefined) as Protocol | undefined,
      problem: row?.problem ?? undefined,
      tools: row?.tools.map(toStored).sort((a, b) => (a.name < b.name ? -1 : 1)) ?? [],
    };
  }

  /** Runs work on a tool whose row is locked, provided that it still has the fingerprint. */
  function whileUnchanged(tool: StoredTool, update: (row: ToolDefinition) => Promise<Partial<ToolDefinition>>) {
    const { serverId, name } = tool;
    return database.prisma.$transaction(async (transaction) => {
      const [row] = await transaction.$queryRaw<ToolDefinition[]>`
        SELECT * FROM "ToolDefinition" WHERE "serverId" = ${serverId} AND name = ${name} FOR UPDATE`;
      if (!row || toStored(row).fingerprint !== tool.fingerprint) return false;
      await transaction.toolDefinition.updateMany({ where: { serverId, name }, data: await update(row) });
      return true;
    }, TRANSACTION);
  }

  return {
    /** Rises whenever the copy in memory is dropped. */
    version: () => version,

    load(serverId: string): Promise<StoredServer> {
      let server = loaded.get(serverId);
      if (!server) {
        server = read(serverId);
        loaded.set(serverId, server);
        server.catch(() => loaded.delete(serverId));
      }
      return server;
    },

    /** Pins the first listing, and tools that are `named` as they first appear. Any other news waits beside the pins. */
    async save(serverId: string, { protocol, definitions }: Listing, { named, lister, before }: Circumstances) {
      const known = new Set(before.tools.map(({ fingerprint }) => fingerprint));
      const differs = await database.prisma.$transaction(async ({ toolServer, toolDefinition, account }) => {
        // This locks the server's row, so two listings are saved one after the other.
        const { count } = await toolServer.updateMany({ where: { id: serverId }, data: { id: serverId } });
        if (count === 0) return false;
        const { tools, ...server } = await toolServer.findUniqueOrThrow({
          where: { id: serverId },
          include: { tools: true },
        });
        const fresh = new Map(definitions.map((definition) => [definition.name, definition]));
        const listers = await listersOf(account, server);
        let updated = false;

        for (const row of tools) {
          const { name } = row;
          const definition = fresh.get(name);
          fresh.delete(name);
          if (!speaksFor(lister, row, Boolean(definition), listers)) continue;
          // What was known before a slow listing began must not undo a change that another one has stored since.
          const isSame =
            !definition ||
            known.has(digest(serverId, definition)) ||
            digest(definition) === digest(JSON.parse(row.latest));
          const data = { listed: Boolean(definition), accepted: row.accepted || named(name), listedBy: lister };
          if (isSame && data.listed === row.listed && data.accepted === row.accepted && lister === row.listedBy)
            continue;
          const news = isSame ? {} : { latest: JSON.stringify(definition), announced: null };
          await toolDefinition.updateMany({ where: { serverId, name }, data: { ...data, ...news } });
          updated = true;
        }

        // These have no pin to keep, and a server could fill the table with new names.
        await toolDefinition.deleteMany({ where: { serverId, listed: false, accepted: false } });

        const added = [...fresh].map(([name, definition]) => {
          const text = JSON.stringify(definition);
          const accepted = tools.length === 0 || named(name);
          return { serverId, name, pinned: text, latest: text, accepted, listedBy: lister };
        });
        await toolDefinition.createMany({ data: added });
        const problem = lister === SHARED || lister === ANONYMOUS ? null : server.problem;
        await toolServer.update({ where: { id: serverId }, data: { protocol, problem } });
        return updated || added.length > 0 || server.protocol !== protocol || server.problem !== problem;
      }, TRANSACTION);
      if (differs) await changed(serverId);
    },

    /** The stored tools stay. True when this is news. */
    async saveProblem(id: string, problem: string): Promise<boolean> {
      const where = { id, OR: [{ problem: null }, { problem: { not: problem } }] };
      const { count } = await database.prisma.toolServer.updateMany({ where, data: { problem } });
      if (count > 0) await changed(id);
      return count > 0;
    },

    async accept(tool: StoredTool): Promise<boolean> {
      const accepted = await whileUnchanged(tool, async (row) => ({ pinned: row.latest, accepted: true }));
      await changed(tool.serverId);
      return accepted;
    },

    /** Calls `tell` unless some process has, and records it only once that has worked. */
    async announce(tool: StoredTool, tell: () => Promise<void>) {
      await whileUnchanged(tool, async (row) => {
        const { state, announced } = toStored(row);
        if (state !== 'pinned' && !announced) await tell();
        return { announced: tool.fingerprint };
      });
      await changed(tool.serverId);
    },
  };
}
