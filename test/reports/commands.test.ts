import Papa from 'papaparse';
import { beforeAll, describe, expect, test } from 'vitest';
import { calls } from '../fakes/model.ts';
import { startFakeTelegram } from '../fakes/telegram.ts';
import { report, shown, useDeployment } from '../support/deployment.ts';
import { until } from '../support/errand.ts';

const errand = useDeployment({ startPlatform: startFakeTelegram });

const asAdmin = (text) => errand.platform.direct('admin').command('admin', text);
const fileOf = async (text) => (await asAdmin(text)).files[0].data.toString();
const recordsOf = async (filter) =>
  (await fileOf(`audit ${filter} export=jsonl`))
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

let refund;
beforeAll(async () => {
  refund = await errand.askForRefund(undefined, { note: '**not bold**' });
  await (await refund.chat.button('Approve'))('alice');
  await shown(refund.chat, 'Outcome: Refunded 40');
  const direct = errand.platform.direct('bob');
  await direct.say('bob', `A secret ${errand.model.script(calls(['=SUM(A1)\n+1', {}]), report).cue}`);
  await shown(direct, 'no such tool');
});

test.for(['usage', 'audit', 'conversations'])('%s is for admins only', async (name) => {
  expect((await refund.chat.command('alice', name)).text).toContain('Only an Errand admin');
});

test('usage counts turns, tokens, calls and approvals by bot, person and tool', async () => {
  const { text } = await asAdmin('usage');
  expect(text).toContain('main: 2 turns, 440 tokens, 2 tool calls, 1 approval');
  expect(text).toContain(`(${errand.platform.people.alice}): 1 turn, 220 tokens, 1 tool call, 1 approval`);
  expect(text).toContain('orders/refund_order: 1 tool call');
  expect((await asAdmin('usage bot=other')).text).toContain('no usage');
  expect((await asAdmin('usage days=0')).text).toContain('from 1 to 366');
});

describe('the audit', () => {
  test('says who asked, who approved, the arguments, the outcome and the time taken', async () => {
    const { alice } = errand.platform.people;
    expect(await recordsOf('tool=orders/*')).toMatchObject([
      {
        person: alice,
        subject: 'orders/refund_order',
        detail: { id: refund.order.id, amount: 40 },
        outcome: 'succeeded',
        approvals: [{ person: alice }],
        waitedMs: expect.any(Number),
        ranMs: expect.any(Number),
      },
    ]);
    expect((await asAdmin(`audit ${alice}`)).text).toMatch(/\*\*not bold\*\*"}: succeeded, approved by .+, ran \d/);
  });

  test('finds a tool by its name alone, as other commands do', async () => {
    expect(await recordsOf('tool=refund_order')).toMatchObject([{ subject: 'orders/refund_order' }]);
    expect((await asAdmin('audit tool=order')).text).toBe('No record matches.');
  });

  test('holds changes of settings, and its own exports', async () => {
    expect(await recordsOf('kind=setting')).toContainEqual(expect.objectContaining({ subject: 'servers.orders' }));
    const [latest] = await recordsOf('kind=event');
    expect(latest).toMatchObject({ person: errand.platform.people.admin, detail: { kind: 'setting' } });
  });

  test('exports no cell that a spreadsheet would run', async () => {
    const { data } = Papa.parse(await fileOf('audit outcome=refused export=csv'), { header: true });
    expect(data[0]).toMatchObject({ subject: "'=SUM(A1)\n+1", reason: 'There is no such tool.' });
  });

  test('takes a person as the other commands do', async () => {
    const { alice, bob } = errand.platform.people;
    expect(await recordsOf(`person=${alice.split(':')[1]}`)).toMatchObject([{ person: alice }]);
    expect(
      (await asAdmin(`conversations person=${bob.split(':')[1]}`)).text.match(/telegram:\S+ telegram/g),
    ).toHaveLength(1);
    expect((await asAdmin('audit person=admins')).text).toContain('is a group');
  });

  test('names a mistaken filter', async () => {
    expect((await asAdmin('audit since=2027-02-30')).text).toContain('since: write a day');
  });

  test('cuts an export at its limit, and says how to get the rest', async () => {
    await errand.sql(`INSERT INTO "AuditEvent" (at, actor, action, detail)
      SELECT '2020-01-01Z'::timestamptz + n * interval '1 s', 'slack:U0BULK', 'big', to_json(repeat('x', 900000)) FROM generate_series(1, 10) n`);
    const { text, files } = await asAdmin('audit slack:U0BULK export=jsonl');
    expect(text).toContain('8 records');
    expect(files[0].data.length).toBeLessThan(8e6);
    expect(await recordsOf(`slack:U0BULK ${text.match(/until=\S+Z/)}`)).toHaveLength(2);
  });
});

test('a transcript shows calls as actions, and only opening a private one is audited', async () => {
  const list = (await asAdmin('conversations')).text;
  const [direct, shared] = [...list.matchAll(/(telegram:\S+) telegram/g)].map(([, id]) => id);
  expect(list).toContain('telegram direct (private)');
  expect(list).not.toContain('A secret');
  const opened = () => errand.sql(`SELECT actor, detail FROM "AuditEvent" WHERE action = 'conversation.opened'`);

  expect((await asAdmin(`conversations ${shared}`)).text).toMatch(
    /Please see to.+⚙ orders\/refund_order .+succeeded, approved by.+Refunded 40/s,
  );
  expect(await opened()).toEqual([]);
  expect((await asAdmin(`conversations ${direct}`)).text).toContain('A secret');
  expect(await opened()).toEqual([{ actor: errand.platform.people.admin, detail: { conversation: direct } }]);
  expect((await asAdmin('conversations nowhere')).text).toContain('no such conversation');
});

describe('why', () => {
  test('explains a closed place, and a refused call', async () => {
    expect((await errand.platform.thread('elsewhere').command('alice', 'why')).text).toContain('not open here');
    expect((await errand.platform.direct('bob').command('bob', 'why')).text).toContain(
      'refused. There is no such tool',
    );
  });

  test('explains a silence, and shows nothing of other people', async () => {
    const { chat } = await errand.askForRefund();
    await chat.button('Approve');
    expect((await chat.command('alice', 'why')).text).toContain('orders/refund_order waits for approval');
    expect((await chat.command('bob', 'why')).text).toContain('no message of yours');
    await chat.say('bob', 'And mine?');
    await until(async () => expect((await chat.command('bob', 'why')).text).toContain('did not mention me'));
    await errand.sql('UPDATE "Conversation" SET muted = true');
    const { text } = await chat.command('bob', 'why');
    expect(text).toContain('muted');
    expect(text).not.toContain('refund');
  });
});
