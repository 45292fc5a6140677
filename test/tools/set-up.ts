import { EventEmitter } from 'node:events';
import { pino } from 'pino';
import { afterAll, beforeAll, onTestFinished, vi } from 'vitest';
import { createOutbound } from '../../src/net/outbound.ts';
import { settingsSchema } from '../../src/settings/schema.ts';
import { openDatabase } from '../../src/store/database.ts';
import { createNotes } from '../../src/store/notes.ts';
import { openSession } from '../../src/store/session.ts';
import { createVault } from '../../src/store/vault.ts';
import { createToolbox } from '../../src/tools/toolbox.ts';
import { startToolServer } from '../fakes/tool-server.ts';
import { createDatabase } from '../support/services.ts';

export const logged: string[] = [];
const log = pino({ level: 'debug' }, { write: (line) => logged.push(line) });
const bus = new EventEmitter().setMaxListeners(0);
const signals = {
  send: async (topic, id) => void bus.emit(topic, id),
  on: (topic, listener) => bus.on(topic, listener),
};
const vault = createVault('ab'.repeat(32));
export let database;
let outbound;

/** Gives the calling file a database, a client and a log of its own. */
export function useToolboxes() {
  beforeAll(async () => {
    logged.length = 0;
    bus.removeAllListeners();
    outbound = createOutbound({ allowHosts: ['127.0.0.1'] });
    database = openDatabase(await createDatabase(), log);
  });
  afterAll(async () => {
    await outbound.close();
    await database.close();
  });
}

/** For the rest of the test, it can move the clock on, so that no time-out need be short. */
export function useFakeTimeouts() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
}

export async function serve(options) {
  const server = await startToolServer(options);
  onTestFinished(server.close);
  return server;
}

/** A toolbox as one process has it, with the bot `main`. All of a file's toolboxes share the database. */
export async function start(servers, tools = { 'shop/*': {} }) {
  const settings = settingsSchema.parse({ servers, bots: { main: { tools } } });
  const session = await openSession(database.url, log);
  onTestFinished(() => void session.close());
  const stores = {
    database,
    session,
    signals,
    vault,
    notes: createNotes(database, vault),
    settings: { known: () => settings, current: async () => settings },
  };
  const toolbox = createToolbox({ ...stores, fetch: outbound.guarded, log });
  onTestFinished(toolbox.close);
  const problems = await toolbox.refresh(settings);
  const offered = () => toolbox.toolsOf(settings.bots.main, settings);
  const tool = async (name) => (await offered()).tools.find(({ id }) => id.endsWith(`/${name}`));
  const call = async (name, args = {}, context = {}) =>
    (await tool(name)).call(args, {
      requester: 'test:1',
      signal: new AbortController().signal,
      onProgress() {},
      ...context,
    });
  const core = { ...stores, toolbox, outbound, web: { url: 'https://errand.example', isPublic: true } };
  return { core, toolbox, settings, problems, offered, tool, call };
}
