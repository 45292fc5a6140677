import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeConfigFile } from '../../src/settings/file.ts';
import { maskAddress } from '../../src/settings/secrets.ts';
import { folder, open, read, useSettings } from './set-up.ts';

useSettings();

const FILE = `admins: [slack:U1, slack:U2]
servers:
  orders:
    url: https://orders.example.com/mcp
    auth: { type: bearer, token: "\${TOKEN}" }
bots:
  main:
    instructions: Quote $\${PRICE} as it is.
    tools:
      orders/get_order: { confirm: false }
      orders/refund_order:
`;

test.for([
  [
    '{ confirm: false }',
    '{ confrim: false }',
    'line 10: bots.main.tools.orders/get_order.confrim: there is no such setting. Did you mean "confirm"?',
  ],
  ['{ confirm: false }', '{ confirm: nope }', 'line 10: bots.main.tools.orders/get_order.confirm: write true or false'],
  [
    '{ confirm: false }',
    '{ timeout: 15 }',
    'line 10: bots.main.tools.orders/get_order.timeout: write a time with its unit',
  ],
  ['slack:U2', 'U2', 'line 1: admins.1: write platform:id'],
  ['slack:U2', 'slak:U2', 'line 1: admins: there is no platform called "slak". Did you mean "slack"?'],
  ['servers:', 'spaces: [teams:T1]\nservers:', 'line 2: spaces: there is no platform called "teams". Use slack,'],
  ['confirm: false', 'rules: [{ approvers: [gruop:leads] }]', 'approvers: there is no platform called "gruop". Did'],
  ['https://orders', 'orders', 'line 4: servers.orders.url: write a full address'],
  ['type: bearer', 'type: basic', 'line 5: servers.orders.auth.type: use one of none, bearer, header, oauth'],
  ['TOKEN', 'UNSET', 'line 5: servers.orders.auth.token: set UNSET in the environment'],
  [
    'orders/refund_order',
    'order/refund_order',
    'line 11: bots.main.tools.order/refund_order: there is no server called "order". Did you mean "orders"?',
  ],
  ['orders/refund_order', 'refund_order', 'line 11: bots.main.tools.refund_order: write server/tool'],
  ['    tools:', '\ttools:', 'line 9: '],
  ['url: ', 'url:\u00a0', 'line 4: there is a no-break space here'],
  ['admins', '```yaml\nadmins', 'line 1: take out the Markdown fence'],
  [/"(.*)"/, '$1', 'line 5: put a variable in quotes'],
  [/"(.*)"/, '“$1”', 'line 5: take out the curly quotes'],
  [/https.*/, '“$&”', 'line 4: servers.orders.url: take out the curly quotes'],
  ['slack:U2', '‘slack:U2’', 'line 1: admins.1: take out the curly quotes'],
  ['  main:', '  Main:', 'line 7: bots.Main: write "main"'],
  [/.*/s, '\n', 'errand.yaml is empty'],
  ['slack:U2', '1001', 'line 1: admins.1: this was read as a number. Write an id with its platform'],
  ['slack:U2', '900100900100900100', 'line 1: this would lose digits as a number'],
  ['slack:U2', 'slack: U2', 'line 1: admins.1: take out the space after the colon'],
  ['slack:U2', 'slack:group:S1', 'line 1: admins: slack:group:S1 is a group'],
  ['orders/refund_order', 'orders/get_order', 'line 11: "orders/get_order" is written twice'],
  [
    '    tools:',
    '    delegates: [billing]\n    tools:',
    'line 9: bots.main.delegates: there is no bot called "billing"',
  ],
  [
    'confirm: false',
    'who: [group:leads]',
    'line 10: bots.main.tools.orders/get_order.who: there is no group called "leads"',
  ],
  [
    'confirm: false',
    'rules: [{ approvers: [slack:U1, slack:U1], quorum: 2 }]',
    'quorum: 2 approvals cannot come from 1',
  ],
  [
    '  main:',
    '  a: { channels: [slack:C1] }\n  main:\n    channels: [slack:C1]',
    'line 9: bots.main.channels: slack:C1 is also bound to a',
  ],
  ['servers:', 'links: { "a:1": "b:2", "b:2": "c:3" }\nservers:', 'line 2: links.a:1: b:2 is itself linked to c:3'],
])('changing %j to %j names the line and the fix, and applies nothing', async ([right, wrong, message]) => {
  const { settings, apply } = await open();
  await expect(apply(FILE.replace(right, wrong))).rejects.toThrow(message);
  expect(await settings.document()).toEqual({});
});

test('a stored id of an unknown platform keeps nothing else from changing, and can be taken out', async () => {
  const platforms = ['slack', 'slak'];
  const { settings, apply } = await open(platforms);
  const file = FILE.replace('slack:U2', 'slak:U2');
  await apply(file);
  platforms.pop();
  expect(await apply(file.replace('as it is', 'exactly'))).toHaveLength(1);
  await apply(FILE);
  expect(settings.known().admins).toEqual(['slack:U1', 'slack:U2']);
  await expect(apply(file)).rejects.toThrow('no platform called "slak"');
});

test('a file applied again changes nothing, and never undoes a change made in chat', async () => {
  const { settings, apply } = await open();
  await apply(FILE);
  await settings.change('slack:U1', (document) => {
    document.admins = ['slack:U1', 'slack:U3'];
    document.bots.main.tools['orders/get_order'].confirm = true;
  });
  expect(await apply(FILE)).toEqual([]);

  await apply(FILE.replace('as it is', 'exactly'));
  expect(settings.known()).toMatchObject({
    admins: ['slack:U1', 'slack:U3'],
    bots: {
      main: { instructions: expect.stringContaining('exactly'), tools: { 'orders/get_order': { confirm: true } } },
    },
  });
});

test('deleting a line revokes what it granted and nothing else, also after the file is moved', async () => {
  const { settings, apply } = await open();
  await apply(FILE);
  await settings.change('slack:U1', (document) => {
    document.admins.push('slack:U3');
    document.bots.main.tools['orders/add_note'] = {};
  });
  await apply(FILE.replace(/^admins.*/, '').replace(/ {4}tools:.*/s, ''), 'moved.yaml');
  expect(settings.known().admins).toEqual(['slack:U3']);
  expect(Object.keys(settings.known().bots.main.tools)).toEqual(['orders/add_note']);
});

test('a secret is in no row, record or export, and an export applies without losing it', async () => {
  const { database, settings, apply } = await open();
  const changes = await apply(FILE);
  const exported = writeConfigFile(await settings.document());
  const rows = await Promise.all(
    [database.prisma.settings, database.prisma.appliedFile].map((table) => table.findMany()),
  );
  const records = await database.prisma.settingsChange.findMany({ omit: { id: true } });
  expect(JSON.stringify([rows, records, changes, exported])).not.toContain('top-secret');

  expect(await apply(exported, 'export.yaml', false)).toEqual([]);
  expect(settings.known().servers.orders.auth.token).toBe('top-secret');
});

test("changing a server's address clears a secret that was not given with the new one", async () => {
  const { settings, apply } = await open();
  await apply(FILE);
  await apply(FILE.replace('orders.example', 'second.example'));
  expect(settings.known().servers.orders.auth.token).toBe('top-secret');
  await settings.change('slack:U1', (document) => {
    document.servers.orders.url = 'https://third.example.com/mcp';
  });
  expect(settings.known().servers.orders.auth.token).toBeUndefined();
  await apply(FILE.replace('orders.example', 'second.example'));
  expect(settings.known().servers.orders.auth.token).toBeUndefined();
});

test("a file's new key does not go to an address that was given in chat", async () => {
  const { settings, apply } = await open();
  const file = (apiKey) => `bots: { main: { providers: { openai: { apiKey: ${apiKey} } } } }`;
  await apply(file('first'));
  await settings.change('slack:U1', ({ bots }) =>
    Object.assign(bots.main.providers.openai, { url: 'https://example.com' }),
  );
  await apply(file('second'));
  expect(settings.known().bots.main.providers.openai).toEqual({ url: 'https://example.com' });
});

const KEY = 'Zk3x9QpLw2Vb7TnA';

test.for([
  ['/mcp?team=7&api_key=plain-words', 'plain-words', '/mcp?team=7'],
  [`/mcp?k=${KEY}`, KEY, '/mcp'],
  [`/s/${KEY}/mcp`, KEY, '/s/(stored)/mcp'],
])('the key in %s is in no row, record or export, and an export applies without losing it', async (example) => {
  const [path, key, elsewhere] = example;
  const { database, settings, apply } = await open();
  const changes = await apply(FILE.replace('/mcp', path));
  const exported = writeConfigFile(await settings.document());
  const rows = await Promise.all([
    database.prisma.settings.findMany(),
    database.prisma.settingsChange.findMany({ omit: { id: true } }),
  ]);
  expect(JSON.stringify([rows, changes, exported])).not.toContain(key);
  expect(await apply(exported, 'export.yaml', false)).toEqual([]);
  expect(settings.known().servers.orders).toMatchObject({
    url: `https://orders.example.com${path}`,
    auth: { token: 'top-secret' },
  });

  const empty = await open();
  await empty.apply(exported);
  expect(empty.settings.known().servers.orders.url).toBe(`https://orders.example.com${elsewhere}`);
});

test.for([
  ['/api/mcp/s/YWJjZGVmLTEyMzQ6OTg3Ng%3D%3D/mcp', '/api/mcp/s/(stored)/mcp'],
  ['/mcp/sk-ak-q8WmT2xLp0/sse', '/mcp/(stored)/sse'],
  ['/u/3f2b8c1e-9d4a-4e7b-a1c5-0b6d2f8e7a90', '/u/(stored)'],
  ['/modelcontextprotocol/customer-support-v2/OrderDeskProduction'],
  ['/mcp?api-version=2026-02-15-preview&toolsets=issues%2Cpull_requests'],
])('in %s, what looks random is a key and words are not', ([path, masked = path]) => {
  const origin = 'https://a1b2c3d4e5f6a7b8.example.com';
  expect(maskAddress(origin + path)).toBe(origin + masked);
});

test("a file's token does not go to an address from chat that differs only in its key", async () => {
  const { settings, apply } = await open();
  const file = FILE.replace('/mcp', `/${KEY}`);
  await apply(file);
  await settings.change('slack:U1', ({ servers }) => (servers.orders.url = `https://orders.example.com/${KEY}2`));
  await apply(file.replace('type: bearer', 'type: bearer, account: shared'));
  expect(settings.known().servers.orders.auth.token).toBeUndefined();
});

test('the file and chat add to the same lists, and what the file deletes leaves no reference behind', async () => {
  const { settings, apply } = await open();
  await apply(`${FILE}    channels: [slack:C1]\n  billing:\ngroups: { leads: [slack:U1] }`);
  await settings.change('slack:U1', ({ bots, groups }) => {
    Object.assign(groups, { leads: ['slack:U1', 'slack:U2'], night: ['slack:U3'] });
    Object.assign(bots.main, { channels: ['slack:C1', 'slack:C2'], delegates: ['billing'] });
    bots.main.tools['orders/add_note'] = {};
  });
  await apply('bots: { main: { channels: [slack:C3] } }');
  expect(await settings.document()).toEqual({
    servers: {},
    groups: { leads: ['slack:U2'], night: ['slack:U3'] },
    bots: { main: { channels: ['slack:C2', 'slack:C3'], delegates: [], tools: {} } },
  });
});

test("knowledge paths start from the file's folder, and a Windows editor's encoding reads the same", async () => {
  const text = '\ufeffbots:\r\n  main:\r\n    knowledge: [./café, https://example.com/faq]\r\n';
  const { document } = await read(Buffer.from(text, 'utf16le'));
  expect(document.bots.main.knowledge).toEqual([join(folder, 'café'), 'https://example.com/faq']);
});

test("a deleted bot's schedules and permissions do not pass to a new bot of its name, and other bots keep theirs", async () => {
  const { database, apply } = await open();
  const { schedule, permission } = database.prisma;
  const all = 'bots: { main: , billing: , sales: }';
  await apply(all);
  const timing = { days: 'daily', at: '9', timeZone: 'UTC' };
  const terms = { tool: 'orders/refund', fingerprint: '', bounds: {}, endsAt: new Date() };
  for (const bot of ['main', 'billing', 'sales']) {
    await schedule.create({ data: { id: bot, bot, owner: 'slack:U1', task: 'Report', place: {}, ...timing } });
    await permission.create({ data: { id: bot, bot, holder: 'slack:U1', grantedBy: '', granterName: '', ...terms } });
  }
  await apply('bots: { sales: { description: Still here } }');
  expect(await database.prisma.bot.findMany({ orderBy: { name: 'asc' } })).toEqual([
    { name: 'main' },
    { name: 'sales' },
  ]);
  await apply(all);
  for (const table of [schedule, permission]) expect(await table.findMany()).toMatchObject([{ bot: 'sales' }]);
});

test("a removed server's permissions end, and another server's stay", async () => {
  const { database, apply } = await open();
  const { permission } = database.prisma;
  const server = (name) => `${name}: { url: "https://example.com" }`;
  await apply(`servers: { ${server('shop_eu')}, ${server('shop-eu')} }`);
  const terms = { bot: 'main', holder: '', grantedBy: '', granterName: '', fingerprint: '', bounds: {} };
  for (const tool of ['shop_eu/refund', 'shop-eu/refund']) {
    await permission.create({ data: { id: tool, tool, endsAt: new Date(), ...terms } });
  }
  await apply(`servers: { ${server('shop-eu')} }`);
  expect(await permission.findMany()).toMatchObject([{ tool: 'shop-eu/refund' }]);
});
