// Sign-ins and questions as people meet them: on all three platforms, with two workers and HTTP in a process apart.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createServer as createEverything } from '@modelcontextprotocol/server-everything/dist/server/index.js';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startFakeDiscord } from '../fakes/discord.ts';
import { calls } from '../fakes/model.ts';
import { signInAt, startProtectedServer } from '../fakes/oauth-server.ts';
import { startFakeSlack } from '../fakes/slack.ts';
import { startFakeTelegram } from '../fakes/telegram.ts';
import { startToolServer } from '../fakes/tool-server.ts';
import { deploy, report, shown } from '../support/deployment.ts';
import { until } from '../support/errand.ts';
import { linkIn, openBrowser, PUBLIC_URL } from './browser.ts';

const KEY = 'key-of-alice-123';
const PAY_LINK = 'https://pay.example/checkout?order=7&step=confirm';
const SEATS = {
  message: 'How many seats?',
  requestedSchema: {
    type: 'object',
    properties: {
      seats: { type: 'integer', title: 'Seats', minimum: 1 },
      window: { type: 'boolean', title: 'Window' },
    },
    required: ['seats'],
  },
};

const asksBetweenTries = (params) => ({
  run: (_args, { inputResponses }) =>
    inputResponses
      ? `Booked ${Object.values(inputResponses.it.content ?? inputResponses.it)}`
      : { resultType: 'input_required', inputRequests: { it: { method: 'elicitation/create', params } } },
});

const asksOne = (property) =>
  asksBetweenTries({
    message: 'Which? '.repeat(200),
    requestedSchema: { type: 'object', properties: { it: { type: 'string', ...property } } },
  });

/** The reference server's own entry point listens on every interface, so it is served on loopback here. */
async function startEverything() {
  const sessions = new Map();
  const http = createServer(async (request, response) => {
    let transport = sessions.get(request.headers['mcp-session-id']);
    if (!transport) {
      const onsessioninitialized = (id) => void sessions.set(id, transport);
      transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized });
      await createEverything().server.connect(transport);
    }
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${http.address().port}/mcp`, close: () => http.close().closeAllConnections() };
}

let errand, platforms, servers;

beforeAll(async () => {
  const [slack, discord, telegram] = await Promise.all([
    startFakeSlack({ mode: 'socket' }),
    startFakeDiscord(),
    startFakeTelegram(),
  ]);
  platforms = { slack, discord, telegram };
  const personal = { type: 'oauth', account: 'personal' };
  const started = {
    crm: [startProtectedServer({ tools: {}, era: '2025' }), personal],
    wiki: [startProtectedServer({ tools: {}, listsAnonymously: true }), { type: 'oauth' }],
    mail: [startProtectedServer({ tools: {}, listsAnonymously: true }), personal],
    busy: [startProtectedServer({ tools: {} }), { type: 'oauth' }],
    closed: [startProtectedServer({ tools: {}, registers: false }), personal],
    keyed: [
      startToolServer({ requireHeaders: { 'x-key': KEY }, tools: { peek: { run: () => `Seen with ${KEY}` } } }),
      { type: 'header', name: 'X-Key', account: 'personal' },
    ],
    trains: [
      startToolServer({
        era: '2026',
        tools: {
          book: asksBetweenTries(SEATS),
          pick: asksOne({ enum: ['', 'aisle'], default: 'aisle' }),
          note: asksOne({ title: 'T'.repeat(5000), description: 'D'.repeat(5000), default: 'aisle'.padEnd(5000, '.') }),
          pay: asksBetweenTries({ mode: 'url', message: 'Pay here.', url: PAY_LINK }),
        },
      }),
    ],
    buses: [
      startToolServer({
        tools: {
          book: { run: async (_args, { ask }) => `Booked ${Object.values((await ask(SEATS)).content ?? ['nothing'])}` },
        },
      }),
    ],
    everything: [startEverything()],
  };
  servers = {};
  errand = await deploy({
    start: false,
    env: { ...slack.env, ...discord.env, ...telegram.env, ERRAND_PUBLIC_URL: PUBLIC_URL },
    async configure(config) {
      config.admins = Object.values(platforms).map(({ people }) => people.admin);
      config.spaces = Object.values(platforms).flatMap(({ spaces }) => spaces);
      for (const [name, [starting, auth]] of Object.entries(started)) {
        servers[name] = await starting;
        config.servers[name] = { url: servers[name].url, auth, shareResults: true };
        config.bots.main.tools[`${name}/*`] = { confirm: false };
      }
    },
  });
  await Promise.all([errand.start(['--role', 'adapters', 'workers']), errand.start(['--role', 'http', 'workers'])]);
});

afterAll(async () => {
  const stored = await errand.sql(
    `SELECT query_to_xml(format('SELECT * FROM %I', tablename), true, false, '')::text FROM pg_tables WHERE schemaname = 'public'`,
  );
  const traces = JSON.stringify([stored, errand.processes.map(({ output }) => output)]);
  await errand.close();
  await Promise.all([...Object.values(platforms), ...Object.values(servers)].map((each) => each.close()));
  expect([errand.model, ...Object.values(platforms)].flatMap(({ violations }) => violations)).toEqual([]);
  const secrets = [KEY, ...Object.values(servers).flatMap(({ issuer }) => issuer?.secrets ?? [])];
  expect(secrets.filter((secret) => traces.includes(secret))).toEqual([]);
});

async function ask(platform, who, ...tools) {
  const chat = platforms[platform].thread();
  const script = errand.model.script(...tools.map((tool) => calls(Array.isArray(tool) ? tool : [tool, {}])), report);
  await chat.say(who, `Please see to ${script.cue}`, { mention: 'bot' });
  return { chat, script, press: async (label, by = who) => (await chat.button(label))(by) };
}

const browser = () => openBrowser(errand.url);

describe.concurrent('signing in', () => {
  test.for(['slack', 'discord', 'telegram'])(
    'on %s, a server that lists nothing yet is usable in the same turn',
    async (platform) => {
      const { chat, press } = await ask(platform, 'alice', 'crm__sign_in', 'crm__whoami');
      const link = linkIn(await press('Sign in'));
      expect((await press('Sign in', 'bob')).text).toContain('Only');
      expect((await browser().signIn(link, platform)).text).toContain('crm is connected');
      await shown(chat, `You are ${platform}, by Bearer [secret]`);
      expect(JSON.stringify(chat.posts())).not.toContain(link);
      expect((await browser().visit(link, {})).status).toBe(410);

      expect((await chat.command('alice', 'account list')).text).toMatch(/crm.?: your own account, connected/);
      expect((await chat.command('bob', 'account list')).text).toMatch(/crm.?: your own account, not connected/);
      expect((await chat.command('alice', 'account disconnect crm')).text).toContain('disconnected');
      await until(() => expect(servers.crm.issuer.holders()).not.toContain(platform));
      expect((await chat.command('alice', 'account disconnect crm')).text).toContain('not connected');
    },
  );

  test('a shared account is an admin’s to connect, and then everyone’s calls go on', async () => {
    const [first, second] = await Promise.all([
      ask('slack', 'alice', 'wiki__whoami'),
      ask('telegram', 'bob', 'wiki__whoami'),
    ]);
    await second.chat.button('Sign in');
    expect((await first.press('Sign in')).text).toContain('Ask an admin');
    await browser().signIn(linkIn(await first.press('Sign in', 'admin')), 'team');
    for (const { chat } of [first, second]) await shown(chat, 'You are team');
    expect((await first.chat.command('alice', 'account disconnect wiki')).text).toContain('Ask an admin');
  });

  test('whoever is passed a link is told whom it is for, and nothing is connected until they agree', async () => {
    const [alices, bobs] = await Promise.all([
      ask('slack', 'alice', 'mail__whoami'),
      ask('slack', 'bob', 'mail__whoami'),
    ]);
    const link = linkIn(await alices.press('Sign in'));
    const [own, other] = [browser(), browser()];
    const warning = new RegExp(`If you are not .*${platforms.slack.people.alice}`);
    expect((await other.visit(link)).text).toMatch(warning);
    expect((await other.visit(link, {}, 'https://elsewhere.example')).status).toBe(400);

    const callback = await signInAt((await own.visit(link, {})).location, 'alice');
    expect((await other.visit(callback)).text).toMatch(warning);
    expect((await alices.chat.command('alice', 'account list')).text).toMatch(
      /mail.?: your own account, not connected/,
    );
    await other.visit(callback, {});
    await shown(alices.chat, 'You are alice');
    expect((await own.visit(callback)).status).toBe(410);
    await bobs.chat.button('Sign in');
    expect(servers.mail.calls).toHaveLength(1);
  });

  test('five calls with an expired token refresh it once, and an outage loses nothing', async () => {
    const { issuer } = servers.busy;
    await browser().signIn(linkIn(await platforms.slack.thread().command('admin', 'account connect busy')), 'team');
    const askAndSee = async (text) => shown((await ask('slack', 'bob', 'busy__whoami')).chat, text);
    issuer.expireTokens();
    await Promise.all(Array.from({ length: 5 }, () => askAndSee('You are team')));
    expect(issuer.refreshes).toBe(1);

    issuer.expireTokens();
    Object.assign(issuer, { outages: 1, rotates: false });
    await askAndSee(/Outcome: .*Try again later/);
    await askAndSee('You are team');
    issuer.expireTokens();
    await askAndSee('You are team');
  });

  test('an issuer without registration gets a request for a client, with the redirect address', async () => {
    const link = linkIn(await platforms.slack.thread().command('bob', 'account connect closed'));
    const { text } = await browser().visit(link, {});
    expect(text).toContain(`${PUBLIC_URL}/account/callback`);
    expect(text).toContain('clientId');
  });

  test('a personal key is typed into a form, and asked for again if it is refused', async () => {
    const { chat, script, press } = await ask('slack', 'alice', 'keyed__sign_in', 'keyed__peek');
    await (await press('Add your key')).form.submit({ Key: 'a-wrong-key' });
    await shown(chat, 'refused the account');
    await (await press('Add your key')).form.submit({ Key: KEY });
    await shown(chat, 'Seen with [secret]');
    expect(JSON.stringify([script.requests, chat.everShown()])).not.toContain(KEY);
  });
});

test('the key cannot be rotated from a chat', async () => {
  expect((await platforms.slack.thread().command('admin', 'secrets rotate')).text).toContain('only in a shell');
});

describe.concurrent('a server’s question', () => {
  test.for([
    ['slack', 'trains'],
    ['slack', 'buses'],
    ['discord', 'trains'],
    ['discord', 'buses'],
  ])('is a modal on %s (%s), checked against its schema', async ([platform, server]) => {
    const { chat, press } = await ask(platform, 'alice', `${server}__book`);
    expect((await press('Answer', 'bob')).form).toBeUndefined();
    const { form } = await press('Answer');
    expect(form).toMatchObject({ title: `${server} asks`, fields: ['Seats', 'Window'] });
    expect((await form.submit({ Seats: '0' })).text).toContain('less than 1');
    await (await press('Answer')).form.submit({ Seats: '2', Window: 'Yes' });
    await shown(chat, 'Booked 2,true');
  });

  test.for(['trains', 'buses'])('is a web form for Telegram (%s)', async (server) => {
    const { chat, press } = await ask('telegram', 'alice', `${server}__book`);
    const link = linkIn(await press('Answer'));
    expect((await browser().visit(link)).text).toContain('How many seats?');
    expect((await browser().visit(link, { field0: '3', field1: '1' })).status).toBe(200);
    await shown(chat, 'Booked 3,false');
  });

  test.for([
    ['a blank choice', 'discord', 'pick'],
    ['more text than a message holds', 'telegram', 'note'],
  ])('with %s can be answered on %s', async ([, platform, tool]) => {
    const { script, press } = await ask(platform, 'alice', `trains__${tool}`);
    await (await press('Answer')).form.submit({});
    await until(() => expect(script.requests.at(-1).results).toEqual([expect.stringContaining('Booked aisle')]));
  });

  test('with a link shows it whole, to the requester alone', async () => {
    const { chat, press } = await ask('slack', 'alice', 'trains__pay');
    const reply = await press('Answer');
    expect(reply.text).toContain(PAY_LINK);
    await reply.click('Continue');
    await shown(chat, 'Booked accept');
    expect(chat.everShown().join()).not.toContain('pay.example');
  });

  test('that is cancelled lets an open call end', async () => {
    const { chat, press } = await ask('slack', 'bob', 'buses__book');
    await press('Cancel');
    await shown(chat, /Outcome: Booked nothing/);
  });

  test('from the reference server is answered, beside its other tools', async () => {
    const tools = [['get-sum', { a: 2, b: 3 }], 'get-tiny-image', 'trigger-elicitation-request'];
    const { chat, script, press } = await ask('slack', 'alice', ...tools);
    await (await press('Answer')).form.submit({ String: 'Ada' });
    await shown(chat, 'Outcome:');
    expect(script.requests.at(-1).results).toEqual([
      expect.stringContaining('is 5'),
      expect.stringContaining('image/png'),
      expect.stringMatching(/Name: Ada.*Favorite Integer: 42/s),
    ]);
    await until(() => expect(chat.posts().flatMap(({ files }) => files)).toHaveLength(1));
  });
});

describe('a sign-in that is under way connects nothing', () => {
  const linkFor = async (who) => linkIn(await platforms.slack.thread().command(who, 'account connect crm'));
  const accountsOf = (person) => errand.sql('SELECT FROM "Account" WHERE owner = $1', person);

  test('when its person is removed while the issuer answers', async () => {
    const { issuer } = servers.crm;
    const { bob } = platforms.slack.people;
    issuer.beforeExchange = () => platforms.slack.thread().command('admin', `person remove ${bob}`);
    expect((await browser().signIn(await linkFor('bob'), 'leaver')).text).toContain('Ask again');
    expect(await accountsOf(bob)).toEqual([]);
    await until(() => expect(issuer.holders()).not.toContain('leaver'));
  });

  test('when its person is erased', async () => {
    const link = await linkFor('alice');
    const erased = await errand.cli(['person', 'erase', platforms.slack.people.alice, 'confirm=erase']);
    expect(erased).toMatchObject({ code: 0 });
    expect((await browser().visit(link, {})).text).toContain('Ask again');
  });
});
