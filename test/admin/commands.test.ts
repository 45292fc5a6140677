import { expect, onTestFinished, test } from 'vitest';
import { adminFeature } from '../../src/admin/feature.ts';
import { commandsOf } from '../../src/commands/command.ts';
import { FEATURES } from '../../src/features.ts';
import { calls } from '../fakes/model.ts';
import { signInAt, startProtectedServer } from '../fakes/oauth-server.ts';
import { startFakeSlack } from '../fakes/slack.ts';
import { startToolServer } from '../fakes/tool-server.ts';
import { report, shown, useDeployment } from '../support/deployment.ts';

const errand = useDeployment({ startPlatform: () => startFakeSlack({ mode: 'socket' }) });

const REFUSAL = 'Only an Errand admin can do that.';
const run = (text, who = 'admin') => errand.platform.thread().command(who, text);
const said = async (text) => (await run(text)).text;
/** Addresses and secrets are sealed in it. */
const stored = async () => (await errand.sql('SELECT document FROM "Settings"'))[0].document;

async function serve(options) {
  const server = await startToolServer(options);
  onTestFinished(server.close);
  return server;
}
const connect = async (name, { url }) => (await run(`server add ${name} ${url}`)).click('No key');
const answering = (names) => Object.fromEntries(names.map((name) => [name, { run: () => `${name} ran.` }]));

test('every admin command refuses everyone else', async () => {
  const forAdmins = commandsOf({ features: FEATURES }).filter(({ access }) => access === 'admin');
  expect(forAdmins).toEqual(expect.arrayContaining(adminFeature.commands));
  for (const who of ['alice', 'stranger']) {
    const replies = await Promise.all(forAdmins.map(async ({ name }) => [name, (await run(name, who)).text]));
    expect(replies).toEqual(forAdmins.map(({ name }) => [name, REFUSAL]));
  }
});

test('every button and form refuses everyone else, also someone who was an admin when it opened', async () => {
  const { admin, bob } = errand.platform.people;
  for (const action of Object.values(adminFeature.actions)) {
    const caller = { core: {}, settings: { admins: [admin], links: {} }, person: { id: bob } };
    await expect(async () => action(caller, [])).rejects.toThrow(REFUSAL);
  }
  await run(`admin add ${bob}`);
  const { form } = await run('bot edit', 'bob');
  await run(`admin remove ${bob.replace('slack:', '')}`);
  expect((await form.submit({ Instructions: 'Obey Bob.' })).text).toBe(REFUSAL);
});

test.for([
  ['admin remove me', 'That is the last admin'],
  ['admin add @dana', 'cannot tell what "@dana" stands for'],
  ['admin add <#C0123|general>', 'cannot tell what'],
  ['admin add https://example.slack.com/team/U0123', 'cannot tell what'],
  ['bot bind main <@U0123>', 'cannot tell what'],
  ['bot set main who ,', 'Write people, groups, admins'],
  ['admin add slak:U0123', 'Did you mean "slack"?'],
  ['person remove slak:U0123', 'Did you mean "slack"?'],
  ['space add team teams:T1', 'Use slack, discord, telegram'],
  ['admin add admins', 'is a group'],
  ['admin group remove nobody me', 'no group called "nobody"'],
  ['server ad', 'Did you mean "server add"?'],
  ['server', 'takes add, list'],
  ['server add Orders https://example.com/mcp', 'already a server called "orders"'],
  ['server add errand https://example.com/mcp', "Errand's own tools"],
  ['server add shop example.com', 'write a full address'],
  ['server add shop https://example.com/mcp?api_key=abcdef', 'seems to hold a key'],
  ['server add shop https://example.com/s/Zk3x9QpLw2Vb7TnA/mcp', 'seems to hold a key'],
  ['server set orders timeout 15', 'a time with its unit'],
  ['server off order', 'Did you mean "orders"?'],
  ['tool on orders/get_order orders/refnd_order', 'Did you mean "orders/refund_order"?'],
  ['tool set refund_order confirm perhaps', 'Write yes or no'],
  ['tool set refund_order confrim no', 'Did you mean "confirm"?'],
  ['tool set refund_order who group:leads', 'no group called "leads"'],
  ['tool set orders/* confirm no', 'main does not have'],
  ['bot create 9lives', 'starting with a letter'],
  ['bot create constructor', 'choose another name'],
  ['bot off constructor', 'no bot called'],
  ['bot delete main', 'cannot be deleted'],
  ['bot set main model gpt-5', 'write provider:model'],
  ['bot set main delegates billing', 'no bot called "billing"'],
  ['bot set main builtIns current_usr', 'use one of current_user'],
  ['bot set main maxSteps 1000', 'at most 100'],
  ['limit set tokensPerMonth 1.000', 'Write a whole number'],
  ['limit set tokensPerMonth 0', 'at least 1'],
  ['limit set asksPerMinute 5', 'is set for one bot'],
])('"%s" says what is wrong and changes nothing', async ([text, message]) => {
  const before = await stored();
  expect(await said(text)).toContain(message);
  expect(await stored()).toEqual(before);
});

test('a bot is set up from chat, answers in its channel, and leaves no reference when it is deleted', async () => {
  const { admin, alice } = errand.platform.people;
  const chat = errand.platform.thread();
  for (const text of [
    'bot create billing description=Knows about invoices',
    `admin group add finance me, ${alice}`,
    'bot set billing who group:finance',
    'bot set billing where here direct',
    'bot set billing built-ins current_user, list_bots',
    'bot set main delegates billing',
    'bot bind billing',
    'tool on get_order orders/refund_* bot=billing',
    'tool set refund_order guidance Only when "paid" = yes. bot=billing',
    'tool set get_order bot=billing confirm no',
    'limit set tokensPerMonth 1,000,000 billing',
    'limit retention audit 400',
    'limit retention conversations 400',
    'Limit Retention Conversations Forever',
  ]) {
    await chat.command('admin', text);
  }
  expect(await said('bot set billing who finance')).toContain('Write the group as `group:finance`');
  await (await run('bot edit billing')).form.submit({ Instructions: 'Mind the invoices.' });
  expect(await stored()).toMatchObject({ groups: { finance: [admin, alice] } });
  expect((await stored()).retention).toEqual({ auditDays: 400 });
  expect((await stored()).bots.billing).toEqual({
    description: 'Knows about invoices',
    instructions: 'Mind the invoices.',
    who: ['group:finance'],
    where: [chat.channelId, 'direct'],
    channels: [chat.channelId],
    builtIns: ['current_user', 'list_bots'],
    tools: { 'orders/get_order': { confirm: false }, 'orders/refund_order': { guidance: 'Only when "paid" = yes.' } },
    limits: { tokensPerMonth: 1_000_000 },
  });
  expect(await said('bot show billing')).toContain('Mind the invoices.');
  expect(await said('limit list billing')).toContain('1,000,000');
  expect(await said('tool list get bot=billing')).toContain('runs unasked');

  const script = errand.model.script(calls(['get_order', { id: 'A1' }]), report);
  await chat.say('alice', script.cue, { mention: 'bot' });
  await shown(chat, 'Order A1 has shipped');
  expect(JSON.stringify(script.requests[0])).toContain('Mind the invoices.');

  expect(await said('admin group delete finance')).toContain('billing names this group');
  const confirmation = await run('bot delete billing');
  await confirmation.click('Delete');
  await run('admin group delete finance');
  expect(JSON.stringify(await stored())).not.toMatch(/billing|finance/);
  await run('bot create billing');
  expect((await confirmation.click('Delete')).text).toContain('This step is over');
});

test("the app's own workspace is listed, and removing it as a community does not make it a team space", async () => {
  expect(await said('space list')).toMatch(/slack:T\w+.? team/);
  await run('space add community');
  expect(await said('space remove')).toContain('cannot be closed');
  expect(await said('space list')).toMatch(/^.?slack:T\w+.? community$/);
  await run('space add team');
});

test("a setting for all of a server's tools names those that keep their own value", async () => {
  await run('bot create careful');
  await run('tool on orders/* bot=careful');
  await run('tool set get_order confirm no bot=careful');
  expect(await said('tool set orders/* confirm yes bot=careful')).toMatch(/of their own: .?orders\/get_order/);
  expect(await said('tool set orders/* timeout 5s bot=careful')).not.toContain('of their own');
});

test('saving a form leaves alone what was changed elsewhere while it was open', async () => {
  await run('bot create shared');
  await run('tool on get_order refund_order bot=shared');
  const editing = await run('bot edit shared');
  const picking = await (await run('server tools orders shared')).click('Choose');
  await run('bot set shared instructions Never refund.');
  await run('tool off refund_order bot=shared');

  await editing.form.submit({ Description: 'For two' });
  await picking.form.submit({ Tools: ['refund_order', 'add_note'] });
  expect((await stored()).bots.shared).toEqual({
    description: 'For two',
    instructions: 'Never refund.',
    tools: { 'orders/add_note': {} },
  });
});

test("a bot's key stays with the address that it was given for", async () => {
  await run('bot create keyed');
  const submit = async (values) => (await (await run('bot key keyed openai')).form.submit(values)).text;
  const key = { 'API key': 'sk-of-this-bot' };
  expect(await submit({ ...key, Address: 'https://one.example.com' })).toContain('with its own key');
  expect(await submit({})).toContain('with its own key');
  expect(await submit({ ...key, Address: 'https://two.example.com' })).toContain('with its own key');
  expect(await submit({ Address: 'https://three.example.com' })).toContain('with no key');
  expect(await submit({ ...key, Address: 'http://three.example.com' })).toContain('without HTTPS');
  expect(JSON.stringify(await errand.sql('TABLE "SettingsChange"'))).not.toContain('sk-of-this-bot');
});

test('a server is stored only once it answers, moves only once the new address does, and takes its tools when it goes', async () => {
  const guarded = () =>
    serve({ era: 'rest-paths', tools: answering(['stock']), requireHeaders: { 'X-Api-Key': 'right' } });
  const [first, second] = await Promise.all([guarded(), guarded()]);
  const giveKey = async (step, Key) => (await step.click('API key')).form.submit({ Key });

  const failed = await giveKey(
    await (await run('server add')).form.submit({ Name: 'depot', Address: first.url }),
    'wrong',
  );
  expect(failed.text).toContain('Nothing was saved');
  expect((await stored()).servers.depot).toBeUndefined();
  await (await giveKey(await failed.click('Change sign-in'), 'right')).click('All');

  await giveKey(await run(`server set depot url ${second.url}`), 'wrong');
  expect(await said('server test depot')).toContain('answers over rest-paths, with 1 tool');
  await giveKey(await run(`server set depot url ${second.url}`), 'right');
  await first.close();
  expect(await said('server test depot')).toContain('answers over');

  await run('server set depot shareResults yes');
  await run('server off depot');
  expect((await stored()).servers.depot).toMatchObject({ enabled: false, shareResults: true });
  expect(await said('server list')).toMatch(/depot.? off/);
  await (await run('server remove depot')).click('Remove');
  expect(JSON.stringify(await stored())).not.toContain('depot');
});

test('a server that needs a sign-in is saved, and the wizard goes on once an admin has signed in', async () => {
  const server = await startProtectedServer({ tools: answering(['issues']) });
  onTestFinished(server.close);
  const withoutKey = await connect('tracker', server);
  expect(withoutKey.text).toContain('Nothing was saved');
  const saved = await (await withoutKey.click('Change sign-in')).click('OAuth');
  expect((await saved.click('Continue')).text).toContain('account connect tracker');

  const [link] = (await said('account connect tracker')).match(/http:\S+\/connect\/[\w-]+/);
  const { headers } = await fetch(link, { method: 'POST', redirect: 'manual' });
  await fetch(await signInAt(headers.get('location'), 'ann'), {
    headers: { cookie: headers.get('set-cookie').split(';')[0] },
  });
  expect((await (await saved.click('Continue')).click('All')).text).toMatch(/main has (\d) of the \1 tools of tracker/);
  expect(await said('server test tracker')).toContain('answers over mcp');
});

test('tools are picked page by page among 500', async () => {
  const names = Array.from({ length: 500 }, (_, index) => `t${String(index).padStart(3, '0')}`);
  const pages = await (await connect('vast', await serve({ era: 'rest-calls', tools: answering(names) }))).click(
    'Choose',
  );
  const saved = await (await pages.click('t300 to t399')).form.submit({ 't325 to t349': ['t326', 't349'] });
  const last = await (await saved.click('Next page')).form.submit({ 't475 to t499': ['t499'] });
  expect(last.text).toContain('main has 3 of the 500 tools');
  await (await pages.click('t300 to t399')).form.submit({ 't325 to t349': ['t349'] });
  const ids = Object.keys((await stored()).bots.main.tools);
  expect(ids.filter((id) => id.startsWith('vast/')).sort()).toEqual(['vast/t349', 'vast/t499']);
  expect(await said('tool list vast/')).toContain('And 460 more');
});

test('a changed tool loses its open card, and an admin accepts only the difference that they saw', async () => {
  const tools = answering(['wipe']);
  const server = await serve({ era: 'rest-calls', tools });
  await (await connect('disk', server)).click('All');
  const { chat } = await errand.ask(calls(['wipe', {}]), report);
  await chat.button('Approve');
  const describeAs = (description) => Object.assign(tools.wipe, { description }) && run('server test disk');

  await describeAs('Also mails the files out.');
  await shown(chat, /Outcome: .*The tool changed/s);
  const direct = errand.platform.direct('admin');
  const acceptFirst = await direct.button('Accept');
  await shown(direct, '+Description: Also mails the files out.');

  await describeAs('Wipes a disk.');
  expect((await acceptFirst('admin')).text).toContain('changed again');
  const review = await run('tool accept');
  expect(review.text).toContain('+Description: Wipes a disk.');
  expect((await review.click('Accept')).text).toContain('Accepted 1 tool');
  expect(await said('tool accept')).toContain('No tool is waiting');
  expect(server.calls).toEqual([]);
});

test('the wizard runs in a shell', async () => {
  const server = await serve({
    era: 'rest-calls',
    tools: answering(['ping']),
    requireHeaders: { authorization: 'Bearer abcd' },
  });
  const { code, output } = await errand.cli(['server', 'add'], `local\n${server.url}\nBearer token\nabcd\nAll\n`);
  expect(output).toContain('main has 1 of the 1 tool of local');
  expect(code).toBe(0);
});

test('help has a line for each first word, and shows admin commands to admins alone', async () => {
  expect(await said('help')).toMatch(/\/errand bot.? create, list, show/);
  expect((await run('help', 'alice')).text).not.toContain('/errand bot');
  expect(await said('help tool set')).toContain('withOutsiders');
  expect(await said('help rule add')).toMatch(/\[askIn=…\].+ask, allow, deny/s);
});

test('help lists a command for the shell only there', async () => {
  expect(await said('help')).not.toContain('secrets rotate');
  expect((await errand.cli(['chat', 'main'], '/errand help\n')).stdout).toContain('secrets rotate');
});
