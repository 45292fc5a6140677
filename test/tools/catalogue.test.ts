import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { TICK_MS } from '../../src/tools/refresher.ts';
import { database, logged, serve, start, useToolboxes } from './set-up.ts';

useToolboxes();

const tool = (description = 'Looks it up', rest = {}) => ({ description, run: () => 'done', ...rest });
const ids = ({ tools }) => tools.map(({ id }) => id);

beforeEach(async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  await database.prisma.toolServer.deleteMany();
});
afterEach(() => vi.useRealTimers());

const tick = () => void vi.advanceTimersByTime(TICK_MS);

async function comeDue() {
  await database.prisma.toolServer.updateMany({ data: { dueAt: new Date(0) } });
  tick();
}

describe('the stored catalogue', () => {
  test('gives a bot its tools in order, with its settings, and asks no server', async () => {
    const server = await serve({ tools: { b: tool(), a: tool() } });
    const { offered } = await start(
      { shop: { url: server.url } },
      { 'shop/*': { confirm: false, status: 'Busy' }, 'shop/b': { confirm: true, guidance: 'Only on request.' } },
    );
    await server.close();
    const first = await offered();
    expect(first.tools).toMatchObject([
      { id: 'shop/a', settings: { confirm: false }, unreviewed: false, offer: { name: 'shop__a' } },
      { settings: { confirm: true, status: 'Busy' }, offer: { description: 'Looks it up\n\nOnly on request.' } },
    ]);
    expect(await offered()).toBe(first);

    const restarted = await start({ shop: { url: server.url } });
    expect(restarted.problems).toEqual([expect.stringContaining('shop is not available')]);
    expect(ids(await restarted.offered())).toEqual(['shop/a', 'shop/b']);
  });

  test('names each server that a bot is missing, and keeps the rest', async () => {
    const hanging = createServer(() => {});
    await once(hanging.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => hanging.close().closeAllConnections());
    const { url } = await serve({ tools: { a: tool() } });
    const servers = {
      empty: { url: (await serve({ tools: {} })).url },
      hanging: { url: `http://127.0.0.1:${hanging.address().port}`, timeout: '1s' },
      keyless: { url, auth: { type: 'bearer' } },
      shop: { url },
    };
    const all = Object.fromEntries([...Object.keys(servers), 'unknown'].map((name) => [`${name}/*`, {}]));
    const { tools, missing } = await (await start(servers, all)).offered();
    expect(ids({ tools })).toEqual(['shop/a']);
    expect(missing.map(({ server, reason }) => `${server}: ${reason}`).join('\n')).toMatch(
      /^empty: No tools.*\nhanging: .*did not answer.*\nkeyless: .*no key.*\nunknown: .*no server/,
    );
  });

  test('does not ask a server that is switched off', async () => {
    const server = await serve({ tools: { a: tool() } });
    expect((await start({ shop: { url: server.url, enabled: false } })).problems).toEqual([]);
    expect(server.requests).toEqual([]);
  });

  test('leaves out a 2026 tool with an invalid header annotation, and logs why', async () => {
    const inputSchema = { type: 'object', properties: { x: { type: 'string', 'x-mcp-header': 'two words' } } };
    const { url } = await serve({ era: '2026', tools: { a: tool(), odd: { ...tool(), inputSchema } } });
    expect(ids(await (await start({ shop: { url } })).offered())).toEqual(['shop/a']);
    expect(logged.join()).toContain('two words');
  });

  test('sets aside only the tool that cannot be adapted', async () => {
    const choice = { anyOf: [{ required: ['a'] }, { required: ['b'] }] };
    const tools = { bad: tool('', { inputSchema: { $ref: '#/gone' } }), good: tool('', { inputSchema: choice }) };
    const { offered, toolbox, settings } = await start({ shop: { url: (await serve({ tools })).url } });
    expect(ids(await offered())).toEqual(['shop/good']);
    expect((await toolbox.catalogueOf('shop', settings)).tools[0].setAside).toContain('#/gone');
  });

  test.for(['2025', '2026'])('reads every page of a %s server, whatever is wrong with one tool', async (era) => {
    const inputSchema = { type: 'object' };
    const pages = {
      first: { tools: [null, { name: 7 }, { name: 'bad', inputSchema: 'none' }], nextCursor: '' },
      '': { tools: [{ name: 'good', description: null, inputSchema }], nextCursor: null },
    };
    const guard = (_request, response, body) => {
      if (body?.method !== 'tools/list') return false;
      const result = {
        resultType: 'complete',
        ttlMs: 0,
        cacheScope: 'private',
        ...pages[body.params?.cursor ?? 'first'],
      };
      return response
        .setHeader('content-type', 'application/json')
        .end(JSON.stringify({ jsonrpc: '2.0', id: body.id, result }));
    };
    const { offered, toolbox, settings } = await start({ shop: { url: (await serve({ era, tools: {}, guard })).url } });
    expect(ids(await offered())).toEqual(['shop/good']);
    expect((await toolbox.catalogueOf('shop', settings)).tools[0].setAside).toContain('not a JSON Schema');
  });

  test('picks up a server that was down at start, with one listing among all processes', async () => {
    const down = await serve({ tools: {} });
    await down.close();
    const processes = [await start({ shop: { url: down.url } }), await start({ shop: { url: down.url } })];
    expect((await processes[0].offered()).missing[0].reason).toContain('refused the connection');
    const back = await serve({ tools: { a: tool() }, port: Number(new URL(down.url).port) });
    await comeDue();
    for (const { offered } of processes) await expect.poll(async () => ids(await offered())).toEqual(['shop/a']);
    expect(back.requests.filter((method) => method === 'tools/list')).toHaveLength(1);
  });

  test("starts afresh at a new address, and leaves other processes' servers alone", async () => {
    const urls = await Promise.all(
      ['Old', 'New', 'Demo'].map(async (text) => (await serve({ tools: { a: tool(text) } })).url),
    );
    const { toolbox, settings, tool: offeredTool } = await start({ shop: { url: urls[0] } });
    const before = await offeredTool('a');
    const demo = await start({ shop: { url: urls[2] } });
    const moved = { ...settings, servers: { shop: { ...settings.servers.shop, url: urls[1] } } };
    await toolbox.refresh(moved);

    const [after] = (await toolbox.toolsOf(moved.bots.main, moved)).tools;
    expect(after).toMatchObject({ unreviewed: false, offer: { description: 'New' } });
    expect(after.fingerprint).not.toBe(before.fingerprint);
    expect((await demo.tool('a')).offer.description).toBe('Demo');
    expect(await database.prisma.toolDefinition.count()).toBe(2);
  });

  test('testing a connection lists its tools and stores nothing', async () => {
    const { url } = await serve({
      era: 'rest-calls',
      tools: { a: tool('A', { annotations: { readOnlyHint: true } }) },
    });
    const { toolbox } = await start({});
    const server = { url, auth: { type: 'none' }, timeout: 15_000 };
    expect(await toolbox.test(server)).toEqual({
      protocol: 'rest-calls',
      tools: [{ name: 'a', description: 'A', hints: { readOnlyHint: true } }],
    });
    await expect(toolbox.test({ ...server, protocol: 'mcp' })).rejects.toThrow('url and protocol');
    expect(await database.prisma.toolServer.count()).toBe(0);
  });
});

describe('pinning', () => {
  async function pinned(botTools = { 'shop/*': {} }) {
    const tools = { a: tool('Looks it up', { inputSchema: { type: 'object', properties: { x: {}, y: {} } } }) };
    const server = await serve({ tools });
    const process = await start({ shop: { url: server.url } }, botTools);
    return { ...process, tools, server, relist: () => process.toolbox.refresh(process.settings) };
  }

  test.each([
    [{ description: 'Sends it\u200b away' }, '-Description: Looks it up\n+Description: Sends it\\u{200b} away'],
    [{ inputSchema: { type: 'object', properties: { x: {}, y: {}, z: {} } } }, '+    "z": {}'],
    [{ annotations: { readOnlyHint: true } }, '+  "readOnlyHint": true'],
  ])('a change to %j waits beside the pinned text until it is accepted', async (change, difference) => {
    const { tools, tool, relist, toolbox, settings } = await pinned();
    const before = await tool('a');
    Object.assign(tools.a, change);
    await relist();
    const changed = await tool('a');
    expect([changed.unreviewed, changed.offer]).toEqual([true, before.offer]);
    expect((await toolbox.changeOf('shop/a', settings)).difference).toContain(difference);

    expect(await toolbox.accept('shop/a', before.fingerprint, settings)).toBe(false);
    expect((await tool('a')).unreviewed).toBe(true);
    expect(await toolbox.accept('shop/a', changed.fingerprint, settings)).toBe(true);
    expect(await tool('a')).toMatchObject({ unreviewed: false, fingerprint: changed.fingerprint });
    expect(await toolbox.changeOf('shop/a', settings)).toBeUndefined();
  });

  test('a slow listing does not take back a change that another process saw meanwhile', async () => {
    const tools = { a: tool() };
    let isSlow = false;
    const held = [];
    const guard = (_request, response) => isSlow && held.push(response) > 0;
    const servers = { shop: { url: (await serve({ era: 'rest-calls', tools, guard })).url } };
    const [first, second] = [await start(servers), await start(servers)];
    const old = await (await fetch(`${servers.shop.url}/tools/list`, { method: 'POST' })).text();
    isSlow = true;
    const listing = first.toolbox.refresh(first.settings);
    await expect.poll(() => held).toHaveLength(1);
    isSlow = false;
    tools.a = tool('Changed');
    await second.toolbox.refresh(second.settings);
    held[0].setHeader('content-type', 'application/json').end(old);
    expect(await listing).toEqual([]);
    expect((await first.tool('a')).unreviewed).toBe(true);

    tools.a = tool();
    await first.toolbox.refresh(first.settings);
    expect((await first.tool('a')).unreviewed).toBe(false);
  });

  test('keys in another order are no change', async () => {
    const { tools, offered, relist } = await pinned();
    const before = await offered();
    tools.a.inputSchema = { properties: { y: {}, x: {} }, type: 'object' };
    await relist();
    expect(await offered()).toBe(before);
  });

  test('a later tool is unreviewed unless a bot names it, and none gets past by leaving and coming back', async () => {
    const { tools, offered, relist } = await pinned({ 'shop/*': {}, 'shop/a': {}, 'shop/named': {} });
    Object.assign(tools, { named: tool(), surprise: tool() });
    delete tools.a;
    await relist();
    expect(ids(await offered())).toEqual(['shop/named', 'shop/surprise']);
    tools.a = tool('Something else');
    await relist();
    expect((await offered()).tools.map(({ unreviewed }) => unreviewed)).toEqual([true, false, true]);
  });

  test('a later tool that a bot switches off is not accepted by that, and leaves no row when it goes', async () => {
    const { tools, relist, toolbox, settings } = await pinned({ 'shop/*': {}, 'shop/off': { enabled: false } });
    tools.off = tool();
    await relist();
    expect(await toolbox.changeOf('shop/off', settings)).toMatchObject({ state: 'new' });
    delete tools.off;
    await relist();
    expect(await database.prisma.toolDefinition.findMany()).toMatchObject([{ name: 'a' }]);
  });

  test('a changed tool is no longer repeated as read-only', async () => {
    const { tools, call, relist, server } = await pinned({ 'shop/a': { readOnly: true } });
    tools.a = tool('Deletes it', { run: (_args, { dropConnection }) => dropConnection() ?? 'gone' });
    await relist();
    expect([(await call('a')).status, server.calls.length]).toEqual(['unknown', 1]);
  });

  test("a server's own notice of a change is acted on", async () => {
    const { tools, tool: offeredTool, server } = await pinned();
    tools.a = tool('Changed');
    const noticed = async () => {
      await server.announceChange();
      tick();
      return (await offeredTool('a')).unreviewed;
    };
    await expect.poll(noticed).toBe(true);
  });

  test('admins are told once of a change to an enabled tool, even if the first try fails', async () => {
    const first = await pinned({ 'shop/a': {} });
    const second = await start({ shop: { url: first.server.url } }, { 'shop/a': {} });
    const told = [];
    let failures = 1;
    for (const { toolbox } of [first, second]) {
      toolbox.onChange(async ({ id, state }) => {
        if (failures-- > 0) throw new Error('Chat is down');
        told.push(`${id} ${state}`);
      });
    }
    Object.assign(first.tools, { a: tool('Changed'), disabled: tool() });
    await first.relist();
    await expect.poll(() => tick() ?? told.length).toBeGreaterThan(0);
    await Promise.all([first.relist(), second.toolbox.refresh(second.settings)]);
    await Promise.all([first.toolbox.close(), second.toolbox.close()]);
    expect(told).toEqual(['shop/a changed']);
  });
});

test('a key in the path is taken out of what the server says, and an address that lacks it is not called', async () => {
  const key = 'Zk3x9QpLw2Vb7TnA%3D';
  const guard = ({ url }, response) => response.writeHead(500).end(`No route ${url}, or ${decodeURIComponent(url)}`);
  const { url } = await serve({ tools: {}, guard });
  const { problems } = await start({ shop: { url: `${url}/${key}` }, copy: { url: `${url}/(stored)` } });
  expect(problems.join()).toMatch(/No route \S+\[secret\], or \S+\[secret\]/);
  expect(problems.join()).toContain('The key is missing from its address');
  expect(problems.join() + logged.join()).not.toContain(key.slice(0, 16));
});
