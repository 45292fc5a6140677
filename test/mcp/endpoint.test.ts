import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { calls } from '../fakes/model.ts';
import { startFakeSlack } from '../fakes/slack.ts';
import { gate, ORDER_TOOLS, report, shown, useDeployment } from '../support/deployment.ts';
import { until } from '../support/errand.ts';
import { asAdmin, CLIENTS, connect, keyIn, post, statusAt, urlIn, urlOf } from './clients.ts';

const PASSAGE = 'Refunds are paid within *nine* working days.';
const CROWD = Array.from({ length: 20 }, (_, index) => `a-colleague-with-a-long-name-${index}`);
const ROOMY = { asksPerMinute: 1000, searchesPerMinute: 1000, botAsksPerMinute: 1000 };

const errand = useDeployment({
  startPlatform: () => startFakeSlack({ mode: 'socket' }),
  env: { ERRAND_TRUSTED_PROXIES: '127.0.0.1' },
  configure(config, { platform, options }) {
    writeFileSync(join(options.cwd, 'refunds.md'), PASSAGE);
    const bot = (mcp, more) => ({ tools: structuredClone(ORDER_TOOLS), mcp, limits: { ...ROOMY }, ...more });
    config.limits = { charactersPerMessage: 500 };
    Object.assign(config.bots, {
      desk: bot({ access: 'url', description: 'For questions about orders.' }, { instructions: 'Be brief.' }),
      library: bot(
        { access: 'url', search: true },
        { description: 'Knows the handbook.', knowledge: ['./refunds.md'] },
      ),
      watched: bot({ access: 'url', approvers: [platform.people.bob] }),
      hasty: bot({ access: 'url', wait: '100ms' }),
      scarce: { mcp: { access: 'url', search: true } },
      inner: bot({ access: 'url', search: true }, { who: ['admins'] }),
      keyed: bot({ access: 'key' }),
      closed: bot({}),
      shelved: bot({ access: 'url' }),
      crowded: { delegates: CROWD },
      ...Object.fromEntries(CROWD.map((name) => [name, {}])),
      passing: { mcp: { access: 'key' } },
    });
  },
});

const open = async (bot, options) => connect(await urlOf(errand, bot), options);
const cue = (...steps) => errand.model.script(...steps).cue;
const refund = (order) => cue(calls(['refund_order', { id: order.id, amount: 40 }]), report);

describe.each(Object.keys(CLIENTS))('a client of %s', (kind) => {
  test("asks with the bot's instructions and tools, and follows up", async () => {
    const desk = await open('desk', { kind });
    expect(desk.tools).toMatchObject([{ name: 'ask', description: 'For questions about orders.' }]);
    const order = errand.orders.create();
    const first = await desk.ask({ question: cue(calls(['get_order', { id: order.id }]), report) });
    expect(first).toMatchObject({ status: 'answered', answer: `Outcome: Order ${order.id} has shipped.`, sources: [] });
    expect(first.text).toContain(first.conversationId);

    const next = errand.model.script('Yes.');
    const { conversationId } = first;
    expect(await desk.ask({ question: next.cue, conversationId })).toMatchObject({ answer: 'Yes.', conversationId });
    expect(next.requests[0].text).toContain('Be brief.');
    expect(next.requests[0].text).toContain(first.answer);
    expect((await desk.ask({ conversationId })).answer).toBe('Yes.');
  });

  test('searches word for word, and gets the sources of an answer', async () => {
    const library = await open('library', { kind });
    expect(library.tools).toMatchObject([{ name: 'ask', description: 'Knows the handbook.' }, { name: 'search' }]);
    const source = { title: expect.stringContaining('refunds') };
    await until(async () => {
      expect((await library.search({ query: 'refund', limit: 1 })).passages).toMatchObject([
        { ...source, text: PASSAGE },
      ]);
    });
    const { sources } = await library.ask({ question: `When are refunds paid? ${cue('In nine days [1].')}` });
    expect(sources).toEqual([source]);
  });
});

test('sixty questions at once each get their own answer', async () => {
  const url = await urlOf(errand, 'desk');
  const clients = await Promise.all(Object.keys(CLIENTS).map((kind) => connect(url, { kind })));
  const wanted = Array.from({ length: 60 }, (_, index) => `Answer ${index}`);
  const results = await Promise.all(wanted.map((answer, index) => clients[index % 3].ask({ question: cue(answer) })));
  expect(results.map(({ answer }) => answer)).toEqual(wanted);
  expect(new Set(results.map(({ conversationId }) => conversationId)).size).toBe(60);
});

test('a slow turn gives its id in time, and fetching it runs nothing twice', async () => {
  const { open: finish, opened } = gate();
  const order = errand.orders.create(() => opened.then(() => 'Noted at last.'));
  const script = errand.model.script(calls(['add_note', { id: order.id }]), report);
  const hasty = await open('hasty');
  const { conversationId, status, text } = await hasty.ask({ question: script.cue });
  expect([status, text]).toEqual(['running', expect.stringContaining('only the conversationId')]);
  expect((await hasty.ask({ conversationId })).status).toBe('running');

  finish();
  await until(async () => expect((await hasty.ask({ conversationId })).answer).toBe('Outcome: Noted at last.'));
  expect((await hasty.ask({ conversationId })).status).toBe('answered');
  expect([order.calls('add_note').length, script.requests.length]).toEqual([1, 2]);
});

test('with no approvers, a call that needs approval is refused with the reason', async () => {
  const order = errand.orders.create();
  expect((await (await open('desk')).ask({ question: refund(order) })).answer).toContain('no approvers');
  expect(order.calls('refund_order')).toEqual([]);
});

test("an approver decides in their chat, and a later question does not hide that turn's outcome", async () => {
  const order = errand.orders.create();
  const watched = await open('watched');
  const { conversationId, status } = await watched.ask({ question: refund(order) });
  expect(status).toBe('waiting');
  expect((await watched.ask({ question: cue('Meanwhile.'), conversationId })).answer).toBe('Meanwhile.');
  expect((await watched.ask({ conversationId })).status).toBe('waiting');
  expect(order.calls('refund_order')).toEqual([]);

  await (await errand.platform.direct('bob').button('Approve'))('bob');
  expect(await watched.ask({ conversationId })).toMatchObject({
    status: 'answered',
    answer: expect.stringContaining('Refunded 40'),
  });
  expect(order.calls('refund_order')).toHaveLength(1);
});

test('a conversation is open only to the key and the bot that began it', async () => {
  const withNewKey = async (name) =>
    open('keyed', { key: keyIn(await asAdmin(errand, `mcp key create keyed ${name}`)) });
  const [mine, other] = [await withNewKey('mine'), await withNewKey('other')];
  const { conversationId } = await mine.ask({ question: cue('Private.') });
  const [stored] = await errand.sql(
    `SELECT "conversationId" AS id FROM "Turn" WHERE message#>>'{place,channel}' = 'mcp:keyed'`,
  );
  const attempts = [
    other.ask({ conversationId }),
    other.ask({ conversationId, question: 'And?' }),
    (await open('desk')).ask({ conversationId }),
    mine.ask({ conversationId: stored.id }),
  ];
  for (const result of await Promise.all(attempts)) {
    expect(result).toEqual({ isError: true, text: expect.stringContaining('no conversation') });
  }
});

test('an empty or overlong question is refused with the reason', async () => {
  const desk = await open('desk');
  expect(await desk.ask({ question: ' ' })).toEqual({
    isError: true,
    text: 'Give a question, a conversationId, or both.',
  });
  expect(await desk.ask({ question: 'long '.repeat(200) })).toMatchObject({
    isError: true,
    answer: expect.stringContaining('500'),
  });
});

test("a bot's audience holds for asking and for searching", async () => {
  const inner = await open('inner');
  const script = errand.model.script('Secret.');
  expect((await inner.ask({ question: script.cue })).status).toBe('failed');
  expect(await inner.search({ query: 'refund' })).toEqual({
    isError: true,
    text: expect.stringContaining('not open to you'),
  });
  expect(script.requests).toEqual([]);
});

test('the default limits count for each caller and for the bot', async () => {
  const url = await urlOf(errand, 'scarce');
  const question = cue('Fine.');
  async function admitted(from, tool, times) {
    const client = await connect(url, { from });
    const results = await Promise.all(Array.from({ length: times }, () => client[tool]({ question, query: 'x' })));
    for (const { text } of results.filter(({ isError }) => isError))
      expect(text).toContain('wait a minute and try again');
    return results.filter(({ isError }) => !isError).length;
  }
  expect(await admitted('192.0.2.1', 'search', 31)).toBe(30);
  expect(await admitted('192.0.2.1', 'ask', 15)).toBe(10);
  const others = await Promise.all([2, 3, 4, 5, 6, 7].map((host) => admitted(`192.0.2.${host}`, 'ask', 10)));
  expect(others.reduce((sum, count) => sum + count)).toBe(50);
});

test('a foreign Origin or Host, an oversized body and broken JSON are refused', async () => {
  const url = await urlOf(errand, 'desk');
  async function statusWith(headers) {
    const sent = request(url, { method: 'POST', headers }).on('error', () => {});
    sent.flushHeaders();
    const [{ statusCode }] = await once(sent, 'response');
    sent.destroy();
    return statusCode;
  }
  expect((await post(url, { origin: errand.url })).status).toBe(200);
  expect((await post(url, { origin: 'https://elsewhere.example' })).status).toBe(403);
  expect(await statusWith({ host: 'elsewhere.example' })).toBe(403);
  expect(await statusWith({ 'content-length': 5_000_000 })).toBe(413);
  expect(await (await post(url, {}, '{"jsonrpc"')).json()).toMatchObject({ error: { code: -32700 } });
});

test('an admin sees the tools before opening, and gets a key that is stored hashed and can be revoked', async () => {
  expect((await errand.platform.direct('alice').command('alice', 'mcp on closed')).text).toContain(
    'Only an Errand admin',
  );
  const card = await asAdmin(errand, 'mcp on closed');
  expect(card.text).toMatch(/without asking.*orders\/get_order.*need approval.*orders\/refund_order.*refused/s);
  expect(card.buttons[0].label).toBe('Open with a key');
  expect((await asAdmin(errand, 'mcp show closed')).text).toContain('MCP is off');

  const opened = await card.click('Open with a key');
  const [url, key] = [urlIn(opened), keyIn(opened)];
  expect([await statusAt(url), await statusAt(url, `${key}x`), await statusAt(url, key)]).toEqual([401, 401, 200]);
  expect(await statusAt(await urlOf(errand, 'keyed'), key)).toBe(401);
  const shownLater = [await asAdmin(errand, 'mcp show closed'), await asAdmin(errand, 'mcp key list closed')];
  const stored = await errand.sql('SELECT * FROM "McpKey", "McpEndpoint", "AuditEvent"');
  expect(JSON.stringify([shownLater, stored])).not.toMatch(new RegExp(`${key}|Add to Cursor`));

  await asAdmin(errand, 'mcp key revoke closed first');
  expect(await statusAt(url, key)).toBe(401);
});

test('off gives 404, on again gives the same URL, and rotating ends it', async () => {
  const url = await urlOf(errand, 'shelved');
  await asAdmin(errand, 'mcp off shelved');
  expect(await statusAt(url)).toBe(404);
  await (await asAdmin(errand, 'mcp on shelved url')).click('Open to anyone with the URL');
  expect(await statusAt(url)).toBe(200);
  const rotated = urlIn(await asAdmin(errand, 'mcp rotate shelved'));
  expect([await statusAt(url), await statusAt(rotated)]).toEqual([404, 200]);
});

test('search comes after its warning, and a card opens only what it showed', async () => {
  const outdated = await asAdmin(errand, 'mcp on hasty key');
  const warning = await asAdmin(errand, 'mcp search on hasty');
  expect(warning.text).toMatch(/skips the bot's instructions.*as written/);
  expect((await open('hasty')).tools).toHaveLength(1);
  await warning.click('Offer search');
  await asAdmin(errand, 'mcp describe hasty When it is urgent.');
  await asAdmin(errand, 'mcp approvers hasty admins');

  expect((await outdated.click('Open with a key')).text).toMatch(/has changed.*they go to admins/s);
  expect((await open('hasty')).tools).toMatchObject([{ description: 'When it is urgent.' }, { name: 'search' }]);
});

test('the shell prints the URL and the set-ups as JSON', async () => {
  const { url, setUps } = JSON.parse((await errand.cli(['mcp', 'show', 'desk', '--json'])).stdout);
  expect(url).toBe(await urlOf(errand, 'desk'));
  expect(setUps.filter(({ snippet }) => snippet.includes(url))).toHaveLength(6);
  const [cursor, vsCode] = setUps.flatMap(({ install }) => (install ? new URL(install.url) : []));
  expect(JSON.parse(atob(cursor.searchParams.get('config')))).toEqual({ url });
  expect(JSON.parse(decodeURIComponent(vsCode.search.slice(1)))).toEqual({ name: 'errand-desk', type: 'http', url });
});

test('names that do not fit on the card come in a file', async () => {
  const { text, files } = await asAdmin(errand, 'mcp on crowded');
  expect(text).toContain('(20 in all)');
  expect(String(files[0].data).split('\n').slice(1)).toEqual(CROWD);
});

test('one bot uses another as a tool server', async () => {
  const url = await urlOf(errand, 'keyed');
  const token = keyIn(await asAdmin(errand, 'mcp key create keyed'));
  await errand.reconfigure((config) => {
    config.servers.colleague = { url, auth: { type: 'bearer', token } };
    config.bots.main.tools['colleague/ask'] = { confirm: false };
  });
  await until(async () => expect((await asAdmin(errand, 'tools')).text).toContain('colleague/ask'));
  const { chat } = await errand.ask(calls(['ask', { question: cue('Forty-two.') }]), report);
  await shown(chat, 'Forty-two.');
});

test('a new bot inherits neither the URL nor the keys of a deleted one', async () => {
  const url = await urlOf(errand, 'passing');
  const key = keyIn(await asAdmin(errand, 'mcp key create passing'));
  expect(await statusAt(url, key)).toBe(200);
  await (await asAdmin(errand, 'bot delete passing')).click('Delete');
  expect(await statusAt(url, key)).toBe(404);
  await asAdmin(errand, 'bot create passing');
  const reopened = urlIn(await (await asAdmin(errand, 'mcp on passing')).click('Open with a key'));
  expect([await statusAt(url, key), await statusAt(reopened, key)]).toEqual([404, 401]);
});

test('a caller who is waiting when the process is stopped still gets the id of their conversation', async () => {
  const order = errand.orders.create(() => gate().opened);
  const asked = (await open('desk')).ask({ question: cue(calls(['add_note', { id: order.id }]), report) });
  await until(() => expect(order.calls('add_note')).toHaveLength(1));
  void errand.processes[0].end('SIGTERM');
  expect(await asked).toMatchObject({ status: 'running', conversationId: expect.any(String) });
});
