import { once } from 'node:events';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startOrdersServer } from '../../examples/orders-server.ts';
import { gate } from '../support/deployment.ts';
import { logged, serve, start, useFakeTimeouts, useToolboxes } from './set-up.ts';

useToolboxes();

const never = () => new Promise(() => {});
const count = (server, method) => server.requests.filter((request) => request === method).length;

async function connected(era, run, toolSettings = {}) {
  const server = await serve({ era, tools: { act: { run } } });
  return { server, ...(await start({ shop: { url: server.url } }, { 'shop/act': toolSettings })) };
}

test('the sample server refunds an order, and no more than was paid', async () => {
  const orders = await startOrdersServer();
  onTestFinished(orders.close);
  const { call, tool } = await start({ shop: { url: orders.url } });
  expect((await tool('refund_order')).check({ id: '1001' }).problem).toContain('amount');
  expect(await call('refund_order', { id: '1001', amount: 40 })).toMatchObject({ status: 'succeeded' });
  expect(await call('refund_order', { id: '1001', amount: 40 })).toEqual({
    status: 'failed',
    text: 'Only $9 of order 1001 is left to refund.',
  });
  expect(JSON.parse((await call('get_order', { id: '1001' })).text).refunded).toBe(40);
  expect(JSON.parse((await call('list_orders', { status: 'shipped' })).text)).toMatchObject([{ id: '1002' }]);
});

describe.each(['2025', '2026', 'rest-paths', 'rest-calls'])('a %s server', (era) => {
  test('is detected and called with its key, which never comes back', async () => {
    const run = (args, { headers }) => `${args.word} ${headers.authorization}`;
    const tools = { 'say it': { description: 'Takes hunter22', run } };
    const server = await serve({ era, tools, requireHeaders: { authorization: 'Bearer hunter22' } });
    const { call, tool, toolbox, settings } = await start({
      shop: { url: server.url, auth: { type: 'bearer', token: 'hunter22' } },
    });
    expect((await toolbox.catalogueOf('shop', settings)).protocol).toBe(era.startsWith('rest') ? era : 'mcp');
    expect((await tool('say it')).offer.description).toBe('Takes [secret]');
    expect(await call('say it', { word: 'hi' })).toEqual({ status: 'succeeded', text: 'hi Bearer [secret]' });

    const wrong = await start({ other: { url: server.url, auth: { type: 'bearer', token: 'hunter23' } } });
    expect(wrong.problems).toEqual([expect.stringContaining('refused the key')]);
    expect(logged.join()).not.toContain('hunter2');
  });

  test('that drops the connection leaves a write unknown at once, and sent once', async () => {
    const drop = (_args, { dropConnection }) => dropConnection() ?? never();
    const { server, call } = await connected(era, drop, { timeout: '10m' });
    expect(await call('act')).toMatchObject({ status: 'unknown', text: expect.stringContaining('broke') });
    expect(server.calls).toHaveLength(1);
  });

  test('that drops the connection is asked again for a read-only tool', async () => {
    let drops = 1;
    const flaky = (_args, { dropConnection }) => (drops-- ? (dropConnection() ?? never()) : 'found');
    const { call } = await connected(era, flaky, { readOnly: true });
    expect(await call('act')).toEqual({ status: 'succeeded', text: 'found' });
  });

  test("that never answers is given up at the tool's time-out", async () => {
    const { call } = await connected(era, () => vi.advanceTimersByTime(30_000) && never(), { timeout: '30s' });
    useFakeTimeouts();
    expect(await call('act')).toEqual({ status: 'unknown', text: 'The server did not answer within 30 s.' });
  });

  test('is told of Stop, and gets no call that was stopped beforehand', async () => {
    const stop = new AbortController();
    let cancelled;
    const { server, call } = await connected(era, (_args, { signal }) => {
      cancelled = once(signal, 'abort');
      stop.abort();
      return never();
    });
    expect(await call('act', {}, { signal: stop.signal })).toEqual({
      status: 'unknown',
      text: 'The call was stopped.',
    });
    await cancelled;
    expect((await call('act', {}, { signal: stop.signal })).status).toBe('failed');
    expect(server.calls).toHaveLength(1);
  });

  test('that crashes inside a tool leaves it unknown', async () => {
    const { server, call } = await connected(era, () => Promise.reject(new Error('Disk full')));
    expect(await call('act')).toMatchObject({ status: 'unknown', text: expect.stringContaining('Disk full') });
    expect(server.calls).toHaveLength(1);
  });

  test('that is down fails the call for sure', async () => {
    const { server } = await connected(era, never);
    await server.close();
    const { call } = await start({ shop: { url: server.url } });
    await expect
      .poll(() => call('act'))
      .toEqual({ status: 'failed', text: expect.stringContaining('refused the conn') });
  });
});

describe.each(['2025', '2026'])('MCP of %s', (era) => {
  test('reports progress, and a stream that breaks after it ends the call', async () => {
    const seen = [];
    let drop;
    const run = async (_args, { progress, dropConnection }) => {
      drop = dropConnection;
      await progress('Halfway');
      return never();
    };
    const { call } = await connected(era, run, { timeout: '10m' });
    const outcome = await call('act', {}, { onProgress: (detail) => seen.push(detail) && drop() });
    expect([seen, outcome.status]).toEqual([['Halfway'], 'unknown']);
  });

  test('"invalid params" from a tool that has reported progress is no refusal', async () => {
    const told = gate();
    const { call } = await connected(era, async (_args, { progress }) => {
      await progress('Refunded');
      await told.opened;
      throw Object.assign(new Error('No address for the receipt'), { code: -32602 });
    });
    expect(await call('act', {}, { onProgress: told.open })).toMatchObject({ status: 'unknown' });
  });

  test('a tool that the server no longer knows surely did not run', async () => {
    const tools = { act: { run: never } };
    const { call } = await start({ shop: { url: (await serve({ era, tools })).url } });
    delete tools.act;
    expect(await call('act')).toMatchObject({ status: 'failed', text: expect.stringContaining('Unknown tool') });
  });
});

test.each([404, 401, 400])('a session forgotten with %i is reopened, and the write runs once', async (status) => {
  const { server, call } = await connected('2025', () => 'done');
  server.forgetSessions(status);
  expect((await call('act')).status).toBe('succeeded');
  expect([server.calls.length, count(server, 'initialize')]).toEqual([1, 2]);
});

test('a REST refusal is a failure, and is not repeated', async () => {
  const refuse = () => Promise.reject(Object.assign(new Error('No such order'), { status: 404 }));
  const { server, call } = await connected('rest-paths', refuse);
  expect(await call('act')).toMatchObject({ status: 'failed', text: expect.stringContaining('No such order') });
  expect(server.calls).toHaveLength(1);
});

test('a page that a REST call is redirected to is not taken for its result', async () => {
  const guard = ({ url }, response) =>
    (url === '/api/tools/act' && response.writeHead(302, { location: '/login' }).end()) ||
    (url === '/login' && response.end('<h1>Log in</h1>'));
  const { url } = await serve({ era: 'rest-paths', tools: { act: { run: never } }, guard });
  const { call } = await start({ shop: { url } });
  expect(await call('act')).toMatchObject({ status: 'unknown', text: expect.stringContaining('redirected') });
});

test('calls share a connection for each credential, which closes when idle', async () => {
  const server = await serve({ tools: { act: { run: (_args, { headers }) => headers['x-key'].slice(0, 3) } } });
  const keyed = (value) => ({ url: server.url, auth: { type: 'header', name: 'X-Key', value } });
  const { offered } = await start({ a: keyed('one-key'), b: keyed('two-key') }, { 'a/*': {}, 'b/*': {} });
  const { tools } = await offered();
  useFakeTimeouts();

  const context = { signal: new AbortController().signal };
  const outcomes = await Promise.all([...tools, ...tools].map((tool) => tool.call({}, context)));
  expect(outcomes.map(({ text }) => text)).toEqual(['one', 'two', 'one', 'two']);
  expect([count(server, 'initialize'), count(server, 'tools/list'), server.sessions.size]).toEqual([2, 2, 2]);

  vi.advanceTimersByTime(60_000);
  vi.useRealTimers();
  await expect.poll(() => server.sessions.size).toBe(0);
  expect((await tools[0].call({}, context)).text).toBe('one');
});
