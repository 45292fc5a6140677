import type { BotSettings, ServerSettings, Settings } from '../settings/schema.ts';
import type { Database } from '../store/database.ts';
import type { Signals } from '../store/signals.ts';
import { UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { summarize } from './adapt.ts';
import { assembleTools, NO_TOOLS, serverNamed, splitId } from './bot-tools.ts';
import { createCatalogue, serverIdOf } from './catalogue.ts';
import { describeChange } from './change.ts';
import type { Endpoint } from './connection.ts';
import { credentialOf } from './credential.ts';
import { listTools } from './listing.ts';
import { createPool } from './pool.ts';
import { createRefresher } from './refresher.ts';
import type { BotTools, Toolbox } from './tool.ts';

type Parts = {
  database: Database;
  signals: Signals;
  /** The guarded one, since users give the servers' addresses. */
  fetch: typeof fetch;
  log: Log;
};

export function createToolbox({ database, signals, fetch, log }: Parts): Toolbox {
  const pool = createPool();
  const catalogue = createCatalogue(database, signals);
  const assembled = new WeakMap<BotSettings, { settings: Settings; version: number; tools: Promise<BotTools> }>();
  const refresher = createRefresher({
    database,
    catalogue,
    log,
    list: (server, likely) => listTools(pool, endpointOf(server), server, likely),
  });

  function endpointOf(server: ServerSettings): Endpoint {
    const { url } = server;
    return { url, credential: credentialOf(server), fetch, onToolsChanged: () => refresher.markStale(url) };
  }

  async function storedServer(name: string, settings: Settings) {
    const server = serverNamed(name, settings);
    if (!server) throw new UserError(`There is no tool server named ${name}.`);
    return catalogue.load(serverIdOf(name, server));
  }

  async function storedTool(id: string, settings: Settings) {
    const [server, name] = splitId(id);
    const tool = (await storedServer(server, settings)).tools.find((tool) => tool.name === name);
    if (!tool) throw new UserError(`${server} lists no tool named ${name}.`);
    return tool;
  }

  return {
    toolsOf(bot, settings) {
      const version = catalogue.version();
      const known = assembled.get(bot);
      if (known?.settings === settings && known.version === version) return known.tools;
      const tools = assembleTools({ catalogue, pool, endpointOf }, bot, settings);
      assembled.set(bot, { settings, version, tools });
      tools.catch(() => assembled.delete(bot));
      return tools;
    },

    refresh: refresher.refresh,
    onChange: refresher.onChange,

    async catalogueOf(name, settings) {
      const { tools, ...server } = await storedServer(name, settings);
      const summaries = tools.map(({ latest, state, fingerprint }) => ({ ...summarize(latest), state, fingerprint }));
      return { ...server, tools: summaries };
    },

    async test(server) {
      const { protocol, definitions } = await listTools(pool, endpointOf(server), server);
      if (definitions.length === 0) throw new UserError(NO_TOOLS);
      return { protocol, tools: definitions.map(summarize) };
    },

    changeOf: async (id, settings) => describeChange(splitId(id)[0], await storedTool(id, settings)),

    accept: async (id, fingerprint, settings) => catalogue.accept({ ...(await storedTool(id, settings)), fingerprint }),

    async close() {
      await Promise.all([refresher.close(), pool.close()]);
    },
  };
}
