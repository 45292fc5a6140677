import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { calls } from '../fakes/model.ts';
import { startToolServer } from '../fakes/tool-server.ts';
import { shown } from '../support/deployment.ts';
import { useConsole } from './set-up.ts';

const MARKUP = '<img src=x><script>document.title="run"</script>';
const PAGES = [
  'overview',
  'conversations',
  'requests',
  'audit',
  'bots',
  'bots/main/tools',
  'bots/main/knowledge',
  'bots/main/mcp',
];
const PATHS = [...PAGES, 'conversations/read?id=x', 'audit/export?format=csv'];

let crm;
const { errand, newPage, linkFor, signIn } = useConsole(async (config, { options }) => {
  const tool = (n) => [
    `tool_${n}`,
    { description: `Finds ${n % 100 ? 'deals' : 'invoices'} ${MARKUP}`, run: () => '' },
  ];
  crm = await startToolServer({ tools: Object.fromEntries(Array.from({ length: 500 }, (_, n) => tool(n))) });
  config.servers.crm = { url: crm.url };
  writeFileSync(join(options.cwd, 'handbook.md'), '# Holidays\nThe office closes in August.');
  Object.assign(config.bots.main, { knowledge: ['./handbook.md'], mcp: { access: 'url' } });
});
afterAll(() => crm.close());

let page;
const asAdmin = (line) => errand.platform.direct('admin').command('admin', line);
const content = (from = page) => from.locator('main').innerText();
async function follow(role, name, from = page) {
  const loaded = from.waitForEvent('load');
  await from.getByRole(role, { name }).first().click();
  await loaded;
}

beforeAll(async () => {
  const direct = errand.platform.direct('bob');
  const answer = `**Shipped** ${MARKUP} ![picture](${errand.url}/picture) [go](javascript:void(0))\n\n|a|\n|-:|\n|1|`;
  await direct.say('bob', `${MARKUP} ${errand.model.script(calls(['get_order', { id: MARKUP }]), answer).cue}`);
  await shown(direct, 'Shipped');
  await (await errand.askForRefund()).chat.button('Approve');
  page = await newPage();
  await signIn('admin', page);
});

describe('signing in', () => {
  let visitor;
  beforeAll(async () => {
    visitor = await newPage();
  });
  afterEach(() => visitor.context().clearCookies());

  test('takes a link that only an admin gets, which opening does not spend and using does', async () => {
    expect(await linkFor('alice')).toBeUndefined();
    const link = await linkFor('admin');
    expect((await fetch(link)).status).toBe(200);
    await visitor.goto(link);
    await visitor.keyboard.press('Tab');
    await visitor.keyboard.press('Enter');
    await visitor.waitForURL('overview');
    const [cookie] = await visitor.context().cookies();
    expect(cookie).toMatchObject({ httpOnly: true, sameSite: 'Strict', path: '/errand/console/' });
    expect((await fetch(link)).status).toBe(410);

    await follow('button', 'Sign out', visitor);
    await visitor.context().addCookies([cookie]);
    expect((await visitor.goto('overview')).status()).toBe(401);
  });

  test.for(PATHS)('is needed for %s', async (path) => {
    expect((await fetch(`${errand.url}/console/${path}`)).status).toBe(401);
  });

  test('ends for an admin who is removed, and their unused link dies too', async () => {
    await asAdmin(`admin add ${errand.platform.people.bob}`);
    await signIn('bob', visitor);
    await visitor.goto(await linkFor('bob'));
    await asAdmin(`admin remove ${errand.platform.people.bob}`);
    await follow('button', 'Sign in', visitor);
    expect(await content(visitor)).toContain('no longer works');
    expect((await visitor.goto('audit')).status()).toBe(401);
    expect(await visitor.context().cookies()).toEqual([]);
  });

  test('works for the operator, from a shell', async () => {
    const [link] = (await errand.cli(['console'])).stdout.match(/http\S+/);
    await visitor.goto(link);
    await follow('button', 'Sign in', visitor);
    expect(await visitor.title()).toBe('Overview · Errand');
  });
});

test('a form from another site is refused, even with the cookie', async () => {
  const headers = { origin: 'http://127.0.0.1:1', 'sec-fetch-site': 'same-site' };
  for (const path of ['sign-out', 'bots/main/tools']) {
    expect((await page.request.post(path, { headers, form: { on: 'crm/tool_1' } })).status()).toBe(403);
  }
  expect((await page.goto('overview')).status()).toBe(200);
});

test('the overview has the charts, each connection and the budgets', async () => {
  await page.goto('overview');
  expect(await page.getByRole('img').count()).toBe(5);
  expect(await content()).toMatch(/Turns\s+2\s.*Tokens\s+330\s.*Tool calls\s+2\s.*Failures\s+0\s/s);
  expect(await content()).toMatch(/ready.+slack.+orders\s+3 tools over MCP.+for the organisation\s+330 of 5B/s);
});

test("a private transcript is audited when opened, and people's and models' markup stays text", async () => {
  await page.goto('conversations');
  await follow('link', 'slack direct');
  expect(await content()).toContain(`Shipped ${MARKUP} picture [go](javascript:void(0))`);
  expect(await page.locator('.action').innerText()).toMatch(/orders\/get_order\s+succeeded/);
  expect(await page.locator('main strong').innerText()).toBe('Shipped');
  expect(await page.locator('main :is(img, script, a)').count()).toBe(0);

  await page.goto('audit?kind=event');
  expect(await content()).toContain('conversation.opened');
});

test('the audit filters, exports what it shows, and explains a bad filter', async () => {
  await page.goto('audit');
  await page.getByLabel('Outcome').selectOption('pending');
  await follow('button', 'Filter');
  expect(await page.locator('tbody tr').allInnerTexts()).toEqual([expect.stringContaining('orders/refund_order')]);
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Export CSV' }).click();
  const lines = (await text(await (await download).createReadStream())).trim().split('\r\n');
  expect(lines).toEqual([expect.stringMatching(/^at,kind/), expect.stringContaining('orders/refund_order')]);

  expect((await page.goto('audit?since=soon')).status()).toBe(400);
  expect(await content()).toContain('since: write a day');
});

test('the audit goes on from page to page', async () => {
  await errand.sql(
    `INSERT INTO "AuditEvent" (actor, action, detail) SELECT 'test:bulk', 'x', '{}' FROM generate_series(1, 60)`,
  );
  await page.goto('audit?person=test:bulk');
  await follow('link', 'Older records');
  expect(await page.locator('tbody tr').count()).toBe(10);
});

test('the open requests say who must decide', async () => {
  await page.goto('requests');
  expect(await content()).toMatch(
    new RegExp(`orders/refund_order.+pending\\s+0 of 1 from ${errand.platform.people.alice}`, 's'),
  );
});

describe("a bot's pages", () => {
  test("pick among 500 tools by search, and save only what was changed, in the admin's name", async () => {
    await page.goto('bots/main/tools');
    await asAdmin('tool off orders/add_note');
    await page.locator('[type=search]').fill('INVOICES crm');
    await page.getByText('Select shown').click();
    expect(await page.locator('output').innerText()).toBe('5 shown, 8 of 503 on');
    await page.locator('[name=confirm][value="crm/tool_100"]').uncheck();
    await follow('button', 'Save');
    expect(await page.locator('.notice').innerText()).toBe('Saved 5 changes.');
    expect(await page.locator('main img').count()).toBe(0);

    const [{ tools }] = await errand.sql(`SELECT document->'bots'->'main'->'tools' AS tools FROM "Settings"`);
    expect(tools).toMatchObject({
      'crm/tool_0': {},
      'crm/tool_100': { confirm: false },
      'orders/add_note': { enabled: false },
    });
    const [{ author }] = await errand.sql('SELECT author FROM "SettingsChange" ORDER BY id DESC LIMIT 1');
    expect(author).toBe(errand.platform.people.admin);
  });

  test('list its knowledge', async () => {
    await expect.poll(() => page.goto('bots/main/knowledge').then(() => content())).toMatch(/handbook\.md\s+ready\s+1/);
    expect((await page.goto('bots/mian/knowledge')).status()).toBe(400);
  });

  test('give its MCP set-ups in tabs that the keyboard moves through, each with a copy button', async () => {
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await page.goto('bots/main/mcp');
    await page.getByRole('tab', { name: 'Claude Code' }).focus();
    for (const key of ['ArrowRight', 'Tab', 'Enter']) await page.keyboard.press(key);
    await page.getByText('Copied').waitFor();
    expect(await page.getByRole('tabpanel').getAttribute('aria-label')).toBe('Codex');
    expect(await page.evaluate('navigator.clipboard.readText()')).toMatch(/^codex mcp add .+\/errand\/mcp\//);
  });
});

test('no page is wider than a phone, and dark is dark', async () => {
  await page.setViewportSize({ width: 360, height: 700 });
  await page.emulateMedia({ colorScheme: 'dark' });
  for (const path of PAGES) {
    await page.goto(path);
    expect(await page.evaluate('document.documentElement.scrollWidth'), path).toBe(360);
  }
  expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe('rgb(16, 18, 24)');
});
