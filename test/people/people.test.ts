import { afterAll, expect, test } from 'vitest';
import { calls } from '../fakes/model.ts';
import { startFakeSlack } from '../fakes/slack.ts';
import { startFakeTelegram } from '../fakes/telegram.ts';
import { gate, report, shown, useDeployment } from '../support/deployment.ts';
import { until } from '../support/errand.ts';

const telegram = await startFakeTelegram({ groups: 1, floodLimits: false });
const errand = useDeployment({
  startPlatform: () => startFakeSlack({ mode: 'socket' }),
  env: telegram.env,
  configure(config, { platform: { people } }) {
    config.groups = { finance: [people.alice, people.bob] };
    const rules = [{ when: { amount: { gt: 100 } }, approvers: ['group:finance'] }];
    Object.assign(config.bots.main.tools['orders/refund_order'], { rules });
  },
});
afterAll(() => telegram.close());

const onSlack = (who, text) => errand.platform.direct(who).command(who, `person ${text}`);
const onTelegram = (who, text) => telegram.direct(who).command(who, `person ${text}`);
const codeIn = ({ text }) => text.match(/person link ([\w-]+)/)[1];
const audited = (action) => errand.sql('SELECT actor, detail FROM "AuditEvent" WHERE action = $1', action);

async function link(who) {
  const started = await onSlack(who, 'link');
  await (await onTelegram(who, `link ${codeIn(started)}`)).click('Link them');
  return (await started.click('Continue')).click('Link them');
}

test('a code links nothing until both accounts have seen each other named and confirmed', async () => {
  const both = [errand.platform.people.admin, telegram.people.stranger];
  const started = await onSlack('admin', 'link');
  const entered = await onTelegram('stranger', `link ${codeIn(started).toLowerCase()}`);
  expect((await onTelegram('admin', `link ${codeIn(started)}`)).text).toContain('wrong, used or expired');
  expect((await started.click('Continue')).text).toContain('has not confirmed yet');
  for (let press = 0; press < 2; press++) await entered.click('Link them');

  const last = await started.click('Continue');
  for (const { text } of [entered, last]) for (const account of both) expect(text).toContain(account);
  expect((await onTelegram('stranger', 'show')).text).toContain('No other account');
  await last.click('Cancel');
  expect((await last.click('Link them')).text).toContain('cancelled');
  expect(await audited('linked accounts')).toEqual([]);
});

test('a linked account has the rights of the other until an admin unlinks it, and both are audited', async () => {
  const accounts = [errand.platform.people.admin, telegram.people.admin];
  expect((await link('admin')).text).toContain('are linked');
  expect((await onTelegram('admin', 'show')).text).toMatch(/Linked to .?slack:U0ADMIN.*Groups: .?admins/s);
  expect((await onTelegram('admin', `remove ${accounts[0]}`)).text).toContain('the last admin');
  for (const verb of ['unlink', 'show']) {
    expect((await onSlack('bob', `${verb} ${accounts[1]}`)).text).toContain('Only an Errand admin');
  }

  await onSlack('admin', `unlink ${accounts[1]}`);
  expect((await onTelegram('admin', 'show')).text).not.toContain('admins');
  expect(await audited('linked accounts')).toEqual([{ actor: accounts[0], detail: { accounts } }]);
  expect(await audited('unlinked an account')).toMatchObject([{ detail: { account: accounts[1] } }]);
});

test('removing someone by any of their accounts ends their groups, schedules, turns and requests', async () => {
  await link('alice');
  await errand.platform.thread().command('alice', 'schedule add daily 9 Say hello');
  const refund = await errand.askForRefund(undefined, { amount: 500 });
  const approve = await refund.chat.button('Approve');
  const slow = gate();
  const thinking = await errand.ask(() => slow.opened);
  await until(() => expect(thinking.script.requests).toHaveLength(1));

  const { text } = await onSlack('admin', `remove ${telegram.people.alice}`);
  for (const line of ['finance', 'Schedules removed: 1', 'Turns stopped: 2', 'withdrawn: 1', 'unlinked: 2']) {
    expect(text).toContain(line);
  }
  await approve('bob');
  await Promise.all([shown(refund.chat, 'Withdrawn'), shown(thinking.chat, 'Stopped')]);
  slow.open('Too late');
  expect(refund.refunds()).toEqual([]);
  expect((await onSlack('admin', `remove ${errand.platform.people.alice}`)).text).toContain('Turns stopped: 0');
});

async function tablesWith(pattern) {
  const tables = await errand.sql(`SELECT tablename FROM pg_tables WHERE schemaname = 'public'`);
  const holds = ({ tablename }) => errand.sql(`SELECT FROM "${tablename}" row WHERE row::text ~ $1`, pattern);
  const found = await Promise.all(tables.map(holds));
  return tables.filter((_table, index) => found[index].length > 0).map(({ tablename }) => tablename);
}

test('erasing someone leaves their id, name and words in no table, and the audit its rows', async () => {
  const { platform, model, orders, sql } = errand;
  await link('bob');
  const approved = await errand.askForRefund(undefined, { amount: 500 });
  await (await approved.chat.button('Approve'))('bob');
  await shown(approved.chat, 'Refunded 500');
  const [direct, channel] = [platform.direct('bob'), platform.thread()];
  const lookUp = model.script(calls(['get_order', { id: 'marzipan' }]), report);
  const refund = model.script(calls(['refund_order', { id: orders.create().id, amount: 5, note: 'marzipan' }]));
  await direct.say('bob', `marzipan ${lookUp.cue}`);
  await channel.say('bob', `marzipan ${refund.cue}`, { mention: 'bot' });
  await channel.command('bob', 'schedule add zone=UTC daily 9 marzipan');
  await Promise.all([shown(direct, 'has shipped'), channel.button('Approve')]);
  await sql(`INSERT INTO "UsageDay" VALUES ('2026-01-01', 'main', 'person', 'slack:U0BOB', 1, 7, 0, 0, 0, 0, 0, 0, 0)`);

  const traces = `0BOB|\\mBob\\M|${telegram.people.bob}|marzipan`;
  const count = () => sql('SELECT count(*) FROM "AgentToolExecution"');
  const question = await onSlack('admin', `erase ${platform.people.bob}`);
  const before = await count();
  expect(await tablesWith(traces)).toEqual(expect.arrayContaining(['Turn', 'AgentToolExecution', 'AuditEvent']));
  expect((await question.click('Erase')).text).toMatch(/Messages erased.*: 2\n.*Not reached/s);
  expect(await tablesWith(traces)).toEqual([]);
  expect(await count()).toEqual(before);
  expect(await sql(`SELECT turns::int FROM "UsageDay" WHERE name LIKE 'erased:%'`)).toEqual([{ turns: 7 }]);
  expect(
    await sql(`SELECT arguments->>'amount' AS amount FROM "AgentToolExecution" WHERE "decidedBy" = 'erased:person'`),
  ).toEqual([{ amount: '500' }]);
  await shown(channel, 'Withdrawn');
});

test('a schedule follows a group that becomes a supergroup, also with the run that finds out', async () => {
  const group = telegram.basicGroup();
  await errand.platform.thread().command('admin', `space add team ${group.id}`);
  const { cue } = errand.model.script('Three refunds are open');
  await group.command('alice', `schedule add zone=UTC daily 9 ${cue}`);
  const supergroup = group.upgrade();
  await errand.sql('UPDATE "Schedule" SET "dueAt" = now()');

  await shown(supergroup, 'Three refunds are open');
  const [{ place }] = await errand.sql('DELETE FROM "Schedule" RETURNING place');
  const chat = supergroup.id.replace('telegram:', '');
  expect(place).toMatchObject({ space: supergroup.id, channel: supergroup.id, replyTo: { chat } });
});

test('deactivation in Slack removes the person before it is acknowledged', async () => {
  await errand.platform.thread().command('alice', 'schedule add daily 9 Say hello');
  await errand.platform.changeUser('alice', { deleted: true });
  expect(await errand.sql('SELECT FROM "Schedule"')).toEqual([]);
  expect(await audited('removed a person')).toContainEqual({
    actor: 'slack',
    detail: { accounts: [errand.platform.people.alice], receipt: expect.arrayContaining(['Schedules removed: 1']) },
  });
});

test('of two admins who remove each other at once, one stays', async () => {
  const { admin, bob } = errand.platform.people;
  await errand.platform.thread().command('admin', `admin add ${bob}`);
  const lock = await errand.lock('SELECT FROM "Settings" FOR UPDATE');
  const replies = Promise.all([onSlack('admin', `remove ${bob}`), onSlack('bob', `remove ${admin}`)]);
  await lock.awaitedBy(2);
  await lock.release();
  expect((await replies).filter(({ text }) => text.includes('the last admin'))).toHaveLength(1);
  expect((await errand.sql('SELECT document FROM "Settings"'))[0].document.admins).toHaveLength(1);
});
