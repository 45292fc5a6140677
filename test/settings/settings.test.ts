import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { readConfigFile, writeConfigFile } from '../../src/settings/file.ts';
import { openSettings } from '../../src/settings/store.ts';
import { openDatabase } from '../../src/store/database.ts';
import { createVault } from '../../src/store/vault.ts';
import { createLog } from '../../src/support/log.ts';
import { scratchFolder } from '../support/errand.ts';
import { createDatabase } from '../support/services.ts';

const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true }));

function read(text, name = 'errand.yaml') {
  writeFileSync(join(folder, name), text);
  return readConfigFile(join(folder, name), { TOKEN: 'top-secret' });
}

async function open() {
  const database = openDatabase(await createDatabase(), createLog('silent'));
  onTestFinished(database.close);
  const settings = await openSettings(database, createVault('ab'.repeat(32)), { on() {}, async send() {} });
  return {
    database,
    settings,
    apply: async (text, name, atStart = true) => settings.applyFile(await read(text, name), atStart),
  };
}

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
])('changing %j to %j names the line and the fix, and applies nothing', async ([right, wrong, message]) => {
  const { settings, apply } = await open();
  await expect(apply(FILE.replace(right, wrong))).rejects.toThrow(message);
  expect(await settings.document()).toEqual({});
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
