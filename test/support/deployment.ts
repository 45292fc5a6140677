// A whole Errand between a fake platform, a scripted model and a real MCP server.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, beforeAll, expect } from 'vitest';
import { stringify } from 'yaml';
import { calls, startFakeModel } from '../fakes/model.ts';
import { startToolServer } from '../fakes/tool-server.ts';
import { runErrand, scratchFolder, startErrand, until } from './errand.ts';
import { createDatabase, createRedisUrl, freePort } from './services.ts';

const SECRET_KEY = 'ab'.repeat(32);

const schemaOf = (properties, required) => ({ type: 'object', properties, required });
const ID = { id: { type: 'string' } };

export const ORDER_TOOLS = {
  'orders/get_order': { confirm: false, readOnly: true, status: 'Looking up the order', community: true },
  'orders/refund_order': { guidance: 'Only after looking the order up.', community: true },
  'orders/add_note': { confirm: false },
};

async function startOrders(era) {
  const behaviours = new Map();
  const tool = (usual, inputSchema) => ({
    inputSchema,
    run: (args, context) => behaviours.get(args.id)?.(args, context) ?? usual(args),
  });
  const server = await startToolServer({
    era,
    tools: {
      get_order: tool(({ id }) => `Order ${id} has shipped.`, schemaOf(ID, ['id'])),
      refund_order: tool(
        ({ id, amount }) => `Refunded ${amount} on ${id}.`,
        schemaOf({ ...ID, amount: { type: 'number' }, note: { type: 'string' } }, ['id', 'amount']),
      ),
      add_note: tool(({ id }) => `Noted on ${id}.`, schemaOf(ID, ['id'])),
    },
  });
  let count = 0;
  return {
    ...server,
    /** A fresh order. `behave` replaces what the tools do with it, unless it returns nothing. */
    create(behave) {
      const id = `A${++count + 100}`;
      behaviours.set(id, behave);
      return {
        id,
        calls: (name) =>
          server.calls.filter((call) => call.args.id === id && call.name === name).map(({ args }) => args),
      };
    },
  };
}

export async function deploy({ startPlatform, queue = 'postgres', era, env = {}, configure = () => {}, start = true }) {
  const [platform, model, orders, databaseUrl, port] = await Promise.all([
    startPlatform?.(),
    startFakeModel(),
    startOrders(era),
    createDatabase(),
    freePort(),
  ]);
  const url = `http://127.0.0.1:${port}`;
  platform?.pointAt(url);
  const options = {
    cwd: scratchFolder(),
    env: {
      PORT: port,
      DATABASE_URL: databaseUrl,
      ERRAND_SECRET_KEY: SECRET_KEY,
      ERRAND_ALLOW_HOSTS: '127.0.0.1',
      ...(queue === 'redis' && { REDIS_URL: await createRedisUrl() }),
      ...model.env,
      ...platform?.env,
      ...env,
    },
  };
  const config = {
    admins: platform ? [platform.people.admin] : [],
    spaces: platform?.spaces ?? [],
    servers: { orders: { url: orders.url } },
    bots: { main: { instructions: 'Help the support team.', tools: structuredClone(ORDER_TOOLS) } },
  };
  const database = new pg.Pool({ connectionString: databaseUrl, max: 1 }).on('error', () => {});
  const processes = [];

  const deployment = {
    platform,
    model,
    orders,
    url,
    options,
    config,
    processes,
    sql: async (text, ...values) => (await database.query(text, values)).rows,
    /** Holds the row locks that a query takes, so that a test can act while Errand is half-way through something. */
    async lock(query) {
      const client = new pg.Client(databaseUrl);
      await client.connect();
      await client.query(`BEGIN; ${query}`);
      const WAITING = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
      return {
        awaitedBy: (count) => until(async () => expect(await deployment.sql(WAITING)).toHaveLength(count)),
        release: () => client.end(),
      };
    },
    cli: (args, input) => runErrand(args, options, input),
    writeConfig: () => writeFileSync(join(options.cwd, 'errand.yaml'), stringify(config)),
    /** Changes the config file and applies it while Errand is serving. */
    async reconfigure(change) {
      await change(config, deployment);
      deployment.writeConfig();
      expect(await deployment.cli(['config', 'apply', 'errand.yaml'])).toMatchObject({ code: 0 });
    },
    async start(args = [], env = {}) {
      const errand = await startErrand(args, { ...options, env: { ...options.env, ...env } });
      processes.push(errand);
      return errand;
    },
    kill: () => Promise.all(processes.splice(0).map((errand) => errand.end('SIGKILL'))),
    /** Asks in a new thread, with the model scripted to take these steps. */
    async ask(...steps) {
      const [chat, script] = [platform.thread(), model.script(...steps)];
      const message = await chat.say('alice', `Please see to ${script.cue}`, { mention: 'bot' });
      return { chat, script, message };
    },
    /** Asks for a refund, after which the model repeats what it was told of it. */
    async askForRefund(behave, args = {}) {
      const order = orders.create(behave);
      const asked = await deployment.ask(calls(['refund_order', { id: order.id, amount: 40, ...args }]), report);
      return { ...asked, order, refunds: () => order.calls('refund_order') };
    },
    async close() {
      await deployment.kill();
      await Promise.all([platform?.close(), model.close(), orders.close(), database.end()]);
      rmSync(options.cwd, { recursive: true, force: true });
    },
  };
  await configure(config, deployment);
  deployment.writeConfig();
  if (start) await deployment.start();
  return deployment;
}

/** One deployment for a file's tests. Nothing that a fake would have refused may happen in any of them. */
export function useDeployment(options) {
  const shared = {};
  beforeAll(async () => void Object.assign(shared, await deploy(options)));
  afterAll(async () => {
    await shared.close?.();
    expect([...(shared.platform?.violations ?? []), ...(shared.model?.violations ?? [])]).toEqual([]);
  });
  return shared;
}

/** A model step that repeats the results of the turn's calls. */
export const report = ({ results }) => `Outcome: ${results.join(' / ')}`;

export const postsWith = (chat, text) =>
  chat.posts().filter((post) => (text.test ? text.test(post.text) : post.text.includes(text)));

/** Waits until exactly one post holds the text and nothing spins any more, and returns that post. */
export const shown = (chat, text) =>
  until(() => {
    expect(
      postsWith(chat, text),
      `posts with ${text} among ${JSON.stringify(chat.posts().map((post) => post.text.slice(0, 300)))}`,
    ).toHaveLength(1);
    expect(chat.spinning(), 'something is still spinning').toBe(false);
    return postsWith(chat, text)[0];
  });

/** A promise that a test lets through when it is ready. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}
