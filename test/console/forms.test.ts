// The web form, in one process, with an action that the test controls.
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { runAction } from '../../src/commands/actions.ts';
import { createApp } from '../../src/http/app.ts';
import { listen } from '../../src/http/server.ts';
import { mcpAdapter } from '../../src/mcp/adapter.ts';
import { openSettings } from '../../src/settings/store.ts';
import { createCounters } from '../../src/store/counters.ts';
import { openDatabase } from '../../src/store/database.ts';
import { createNotes } from '../../src/store/notes.ts';
import { createVault } from '../../src/store/vault.ts';
import { UserError } from '../../src/support/errors.ts';
import { createLog } from '../../src/support/log.ts';
import { gate } from '../support/deployment.ts';
import { createDatabase } from '../support/services.ts';

const fields = [
  { name: 'name', label: 'Name', type: 'text' },
  { name: 'key', label: 'Key', type: 'secret' },
];
let core;
let server;

beforeAll(async () => {
  const log = createLog('silent');
  const database = openDatabase(await createDatabase(), log);
  const vault = createVault('ab'.repeat(32));
  server = await listen('127.0.0.1', 0);
  core = {
    log,
    database,
    web: { url: server.url, isPublic: true },
    notes: createNotes(database, vault),
    counters: createCounters(database),
    settings: await openSettings(database, vault, { on() {} }),
    adapters: new Map([['mcp', mcpAdapter]]),
    features: [],
  };
  server.serve(await createApp(core));
});
afterAll(() => Promise.all([server.close(), core.database.close()]));

/** Returns a way to submit a fresh form to `save`. */
async function openForm(save) {
  core.features = [{ actions: { open: async () => ({ form: { action: 'save', title: 'Add', fields } }), save } }];
  const { card } = await runAction(core, {
    person: { id: 'mcp:1' },
    place: { replyTo: { platform: 'mcp' } },
    action: 'open',
  });
  return (values) => fetch(card.sections[0].buttons[0].url, { method: 'POST', body: new URLSearchParams(values) });
}

test('a refused value leaves the link usable, with what was typed but for secrets', async () => {
  const submit = await openForm(async ({ values }) => {
    if (values.name !== 'orders') throw new UserError(`\`${values.name}\` is taken.`);
    return { markdown: '**Added** <b>it</b>' };
  });
  const refused = await submit({ name: '"<x>', key: 'hunter2' });
  const again = await refused.text();
  expect(refused.status).toBe(400);
  expect(again).toContain('<code>&quot;&lt;x&gt;</code> is taken.');
  expect(again).toContain('value="&quot;&lt;x&gt;"');
  expect(again).not.toContain('hunter2');

  expect(await (await submit({ name: 'orders' })).text()).toContain('<strong>Added</strong> &lt;b&gt;it&lt;/b&gt;');
  expect((await submit({ name: 'orders' })).status).toBe(410);
});

test('of two submissions at once, one runs', async () => {
  const { open, opened } = gate();
  const save = vi.fn(() => opened);
  const submit = await openForm(save);
  const both = [submit({}), submit({})];
  expect((await Promise.race(both)).status).toBe(410);
  open({});
  expect((await Promise.all(both)).map(({ status }) => status).sort()).toEqual([200, 410]);
  expect(save).toHaveBeenCalledOnce();
});

test('a submission that broke off is not repeated, since it may have taken effect', async () => {
  const save = vi.fn(() => Promise.reject(new Error('The database went away')));
  const submit = await openForm(save);
  expect([(await submit({})).status, (await submit({})).status]).toEqual([503, 410]);
  expect(save).toHaveBeenCalledOnce();
});
