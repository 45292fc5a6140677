import { afterAll, describe, expect, test } from 'vitest';
import { startFakeDiscord } from '../fakes/discord.ts';
import { calls } from '../fakes/model.ts';
import { startFakeSlack } from '../fakes/slack.ts';
import { postsWith, report, shown, useDeployment } from '../support/deployment.ts';

const discord = await startFakeDiscord();
afterAll(() => discord.close());

const errand = useDeployment({
  startPlatform: () => startFakeSlack({ mode: 'http' }),
  env: discord.env,
  configure(config, { platform: { people }, orders }) {
    config.communities = discord.spaces;
    config.groups = { finance: [people.bob, people.admin] };
    // The same tools under another name for each test, so that each has rules of its own.
    for (const server of ['ahead', 'backed', 'staffed']) config.servers[server] = { url: orders.url };
    Object.assign(config.bots.main.tools, {
      'ahead/refund_order': { rules: [{ when: { amount: { gt: 100 } }, approvers: ['group:finance'] }] },
      'ahead/get_order': { confirm: false, who: [people.bob] },
      'backed/refund_order': {
        rules: [{ approvers: [people.bob], backup: { after: '1s', approvers: [people.admin] } }],
      },
      'staffed/refund_order': { community: true },
    });
  },
});

async function refund(server, amount, { who = 'alice', chat = errand.platform.thread() } = {}) {
  const order = errand.orders.create();
  const script = errand.model.script(
    calls([`${server}__refund_order`, { id: order.id, amount }]),
    (seen) => `${order.id} ${report(seen)}`,
  );
  await chat.say(who, script.cue, { mention: 'bot' });
  return {
    chat,
    script,
    amounts: () => order.calls('refund_order').map((args) => args.amount),
    outcome: async () => (await shown(chat, `${order.id} Outcome:`)).text,
    id: order.id,
  };
}

const asAdmin = async (text) => (await errand.platform.thread().command('admin', text)).text;

test('two more commands than the group set up the refund rules, and a test says which one decides', async () => {
  await asAdmin('rule add orders/refund_order amount>100 approvers=group:finance');
  expect(await asAdmin('rule add orders/refund_order amount>2000 approvers=group:finance quorum=2')).toMatch(
    /1: .*amount>2000.*2: .*amount>100/s,
  );
  expect(await asAdmin('rule add orders/refund_order amuont>1 outcome=deny')).toContain('Did you mean "amount"?');
  expect(await asAdmin('rule test orders/refund_order amount=50')).toContain('The requester confirms. No rule matches');
  expect(await asAdmin('rule test orders/refund_order amount=500')).toMatch(/needs 1 of .*finance.* Rule 2/);
  expect(await asAdmin('rule test orders/refund_order')).toMatch(/needs 2 of .* amount is missing/);
});

describe.concurrent('under those rules', () => {
  test('a large refund needs two approvers, and nobody counts twice', async () => {
    const { chat, amounts, outcome } = await refund('orders', 2500);
    const approve = await chat.button('Approve');
    expect((await approve('alice')).text).toContain('Only finance can decide this');
    expect((await approve('bob')).text).toContain('It needs more');
    expect((await approve('bob')).text).toContain('approved this already');
    await shown(chat, '1 of 2');
    expect(amounts()).toEqual([]);
    await approve('admin');
    expect(await outcome()).toContain('Refunded 2500');
    await shown(chat, /Approved by .+ and .+ It ran/);
  });

  test('an approver cannot approve their own request', async () => {
    const { chat } = await refund('orders', 500, { who: 'bob' });
    expect((await (await chat.button('Approve'))('bob')).text).toContain('not on their own request');
  });

  test('an edit starts the decision afresh, under the rule for the new arguments', async () => {
    const { chat, id, amounts, outcome } = await refund('orders', 50);
    const [approveOld, more] = [await chat.button('Approve'), await chat.button('More options')];
    const edit = async (amount) =>
      (await (await more('alice')).click('Edit the arguments')).form.submit({
        Arguments: JSON.stringify({ id, amount }),
      });
    expect((await edit('many')).text).toContain('not valid');
    await edit(700);
    await shown(chat, /700.+Edited by/s);
    expect((await approveOld('bob')).text).toContain('has changed');
    await (await chat.button('Approve'))('bob');
    expect(await outcome()).toContain('changed the arguments');
    expect(amounts()).toEqual([700]);
  });

  test('a backup approver is called in after the delay, and their copy of the card stays current', async () => {
    const { chat, outcome } = await refund('backed', 1);
    const direct = errand.platform.direct('admin');
    await (await direct.button('Approve'))('admin');
    expect(await outcome()).toContain('Refunded 1');
    await Promise.all([shown(chat, 'It ran.'), shown(direct, 'It ran.')]);
  });

  test("staff approve in Slack what a member asks in the community's Discord, and only the outcome goes back", async () => {
    const staff = errand.platform.thread();
    await asAdmin(`rule add staffed/refund_order approvers=group:finance askIn=${staff.channelId}`);
    const { chat, outcome } = await refund('staffed', 30, { chat: discord.thread() });
    const approve = await staff.button('Approve');
    expect((await shown(chat, 'Waiting for approval')).buttons.map(({ label }) => label)).toEqual(['Withdraw']);
    await approve('bob');
    expect(await outcome()).toContain('Refunded 30');
    await shown(staff, /Approved by .+ It ran\./);
    expect((await shown(chat, 'It ran.')).text).not.toContain('Approved by');
    expect(discord.violations).toEqual([]);
  });
});

test("a copy of a card stays current when an edit moves the decision, and staff's reasons stay with staff", async () => {
  const staff = errand.platform.thread();
  await asAdmin(`rule add staffed/refund_order amount>100 approvers=group:finance askIn=${staff.channelId}`);
  await asAdmin('rule add staffed/refund_order amount<5');
  const edited = await refund('staffed', 500);
  const { form } = await (await (await staff.button('More options'))('bob')).click('Edit the arguments');
  await form.submit({ Arguments: JSON.stringify({ id: edited.id, amount: 4 }) });
  await (await edited.chat.button('Approve'))('alice');
  await shown(staff, 'It ran.');

  const declined = await refund('staffed', 500);
  await (await (await staff.button('Decline with a reason'))('bob')).form.submit({ Reason: 'Known fraud' });
  expect(await declined.outcome()).toMatch(/Denied by its approvers, so it did not run\.\s*$/);

  staff.removeBot();
  expect(await (await refund('staffed', 500)).outcome()).toContain('could not be delivered to any approver');
});

test('a result from a tool that is closed to someone stays out of their turns', async () => {
  const chat = errand.platform.thread();
  const order = errand.orders.create(() => 'Salary: 123456');
  await chat.say('bob', errand.model.script(calls(['ahead__get_order', { id: order.id }]), 'All fine.').cue, {
    mention: 'bot',
  });
  const [own, other] = [errand.model.script('For Bob.'), errand.model.script('For Alice.')];
  await chat.say('bob', own.cue, { mention: 'bot' });
  await chat.say('alice', other.cue, { mention: 'bot' });
  await shown(chat, 'For Alice.');
  expect(own.requests[0].text).toContain('123456');
  expect(other.requests[0].text).toMatch(/^(?!.*123456).*All fine\./s);
});

test('"allow for this conversation" covers that conversation, that person, and only what they may approve', async () => {
  const { chat, outcome } = await refund('ahead', 10);
  await (await (await chat.button('More options'))('alice')).click('Allow for this conversation');
  await outcome();
  expect(await (await refund('ahead', 20, { chat })).outcome()).toContain('Refunded 20');

  const asking = [
    await refund('ahead', 500, { chat }),
    await refund('ahead', 20, { chat, who: 'bob' }),
    await refund('ahead', 20),
  ];
  await Promise.all([chat.button('Approve', 1), asking[2].chat.button('Approve')]);
  expect(asking.flatMap(({ amounts }) => amounts())).toEqual([]);
  expect((await chat.command('alice', 'pending')).buttons.length).toBeGreaterThan(1);
});

test('a standing permission holds its bounds and its count under concurrency, is audited, and can be revoked', async () => {
  const first = await refund('ahead', 10, { who: 'bob' });
  const { form } = await (await (await first.chat.button('More options'))('bob')).click('Give a standing permission');
  const [id] = (await form.submit({ Terms: 'amount<=50, 3 a day, until tomorrow' })).text.match(/(?<=revoke )\w+/);
  await first.outcome();

  const burst = await Promise.all([51, 1, 2, 3, 4, 5, 6].map((amount) => refund('ahead', amount, { who: 'bob' })));
  await Promise.all(burst.map(({ chat }) => shown(chat, /Outcome:|Run refund_order/)));
  expect(burst[0].amounts()).toEqual([]);
  expect(burst.flatMap(({ amounts }) => amounts())).toHaveLength(3);
  expect(await errand.sql(`SELECT FROM "AgentToolExecution" WHERE votes->0->>'permission' = $1`, id)).toHaveLength(3);

  expect((await first.chat.command('bob', 'permission list')).text).toContain('amount<=50, 3 a day');
  expect((await first.chat.command('alice', `permission revoke ${id}`)).text).toContain('no permission');
  await first.chat.command('bob', `permission revoke ${id}`);
  expect(
    (await errand.sql(`SELECT action FROM "AuditEvent" WHERE detail->>'id' = $1 ORDER BY id`, id)).map(
      ({ action }) => action,
    ),
  ).toEqual(['gave a permission', 'revoked a permission']);
});

test('a Slack user group approves, by its members at that moment', async () => {
  const group = errand.platform.group('bob');
  await asAdmin(`rule add backed/refund_order amount>1000 approvers=${group.id}`);
  const { chat, outcome } = await refund('backed', 1001);
  const approve = await chat.button('Approve');
  await group.set('admin');
  expect((await approve('bob')).text).toContain('can decide');
  await approve('admin');
  expect(await outcome()).toContain('Refunded 1001');
});

test('a channel with a guest gets only the tools that are allowed there', async () => {
  const chat = errand.platform.thread();
  await chat.addGuest();
  const { script, outcome } = await refund('orders', 1, { chat });
  expect(await outcome()).toContain('not allowed where guests');
  expect(JSON.stringify(script.requests[0].tools ?? [])).not.toContain('refund_order');
  expect(postsWith(chat, 'Run refund_order')).toEqual([]);
});

test('a permission that is given while its holder is being removed does not survive', async () => {
  const { alice } = errand.platform.people;
  const { chat } = await refund('ahead', 500);
  const options = await (await chat.button('More options'))('bob');
  const lock = await errand.lock('LOCK "McpKey"');
  const removal = asAdmin(`person remove ${alice}`);
  await lock.awaitedBy(1);
  const { text } = await options.click('Allow for this conversation');
  await lock.release();
  await removal;
  expect(text).toContain('has been removed');
  expect(await errand.sql('SELECT FROM "Permission" WHERE holder = $1', alice)).toEqual([]);
});
