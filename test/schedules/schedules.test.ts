import { expect, test } from 'vitest';
import { calls, refusal } from '../fakes/model.ts';
import { startFakeSlack } from '../fakes/slack.ts';
import { postsWith, report, shown, useDeployment } from '../support/deployment.ts';
import { until } from '../support/errand.ts';

const errand = useDeployment({ startPlatform: () => startFakeSlack({ mode: 'socket' }) });

const idIn = (text) => text.match(/Schedule `?(\w{10})/)[1];
const toolsOffered = ({ tools }) => tools.map((tool) => tool.function.name).filter((name) => name.includes('schedule'));
const makeDue = (id, at) => errand.sql('UPDATE "Schedule" SET "dueAt" = $2 WHERE id = $1', id, at);
const rowOf = async (id) => (await errand.sql('SELECT * FROM "Schedule" WHERE id = $1', id))[0];
const THREE_WEEKS_AGO = new Date(Date.now() - 21 * 86_400_000);
/** Hours from now in Alice's time zone, so that no schedule falls due by itself during a test. */
const AT = new Date().getUTCHours() < 12 ? '21:00' : '09:00';

async function add(...steps) {
  const [chat, script] = [errand.platform.thread(), errand.model.script(...steps)];
  const { text } = await chat.command('alice', `schedule add daily ${AT} ${script.cue}`);
  return { chat, script, id: idIn(text) };
}

test('a schedule asked for in words is stored as its card showed it, and runs once after downtime', async () => {
  const order = errand.orders.create();
  const task = errand.model.script(calls(['get_order', { id: order.id }]), report);
  const asked = { task: `Post ${task.cue}`, days: 'Monday', at: '09:00', time_zone: 'Europe/Berlin' };
  const { chat, script } = await errand.ask(calls(['plan_schedule', {}]), calls(['create_schedule', asked]), report);
  const approve = await chat.button('Approve');
  expect(script.requests.map(toolsOffered)).toEqual([['plan_schedule'], ['plan_schedule', 'create_schedule']]);
  expect(script.requests[1].results[0]).toContain('Europe/Berlin');
  for (const value of Object.values(asked)) expect(chat.posts().at(-1).text).toContain(value);
  expect(await errand.sql('SELECT FROM "Schedule"')).toEqual([]);

  await approve('alice');
  const id = idIn((await shown(chat, 'first on Mon')).text);
  const { time_zone: timeZone, ...same } = asked;
  expect(await rowOf(id)).toMatchObject({ ...same, timeZone, owner: errand.platform.people.alice });

  // The second round is what a worker finds if another died between starting the run and noting that.
  const second = await errand.start(['--role', 'workers']);
  for (let round = 0; round < 2; round++) {
    await makeDue(id, THREE_WEEKS_AGO);
    await until(async () => expect((await rowOf(id)).dueAt.getTime()).toBeGreaterThan(Date.now()));
  }
  await shown(chat, `Order ${order.id} has shipped`);
  await second.end('SIGTERM');
  const runs = await errand.sql(`SELECT "messageId", requester FROM "Turn" WHERE "messageId" LIKE $1`, `%${id}%`);
  expect(runs).toMatchObject([{ requester: errand.platform.people.alice }]);
  expect(Date.now() - Date.parse(runs[0].messageId.slice(-24))).toBeLessThan(7.1 * 86_400_000);
  expect(toolsOffered(task.requests[0])).toEqual([]);
  const post = errand.platform.calls.findLast(({ method }) => method === 'chat.postMessage');
  expect(post.args).not.toHaveProperty('thread_ts');
});

test('a run asks before it writes, and its owner hears of each kind of failure', async () => {
  const [order, broken] = [errand.orders.create(), errand.orders.create(() => Promise.reject(new Error('Locked')))];
  const writing = await add(calls(['refund_order', { id: order.id, amount: 5 }]), report);
  const badCall = await add(calls(['get_order', { id: broken.id }]), report);
  const badModel = await add(refusal(400, 'No'));
  await errand.sql('UPDATE "Schedule" SET failures = 4 WHERE id = $1', badModel.id);
  for (const { id } of [writing, badCall, badModel]) await makeDue(id, THREE_WEEKS_AGO);

  const approve = await writing.chat.button('Approve');
  expect(order.calls('refund_order')).toEqual([]);
  await approve('alice');
  await shown(writing.chat, 'Refunded 5');
  const direct = errand.platform.direct('alice');
  expect((await shown(direct, badCall.id)).text).toContain('orders/get_order failed');
  expect((await shown(direct, badModel.id)).text).toContain('After 5 failures in a row it is paused');
  await until(async () => expect((await rowOf(writing.id)).openRuns).toEqual([]));
  expect(await rowOf(badModel.id)).toMatchObject({ dueAt: null });
  expect(postsWith(direct, 'Your schedule')).toHaveLength(2);
});

test("its owner hears of a delegate's call that failed or may have run", async () => {
  await errand.reconfigure(({ bots }) => {
    bots.clerk = { tools: structuredClone(bots.main.tools) };
    bots.main.delegates = ['clerk'];
  });
  const handOver = (...call) =>
    add(calls(['ask_bot', { bot: 'clerk', question: errand.model.script(calls(call), report).cue }]), report);
  const broken = errand.orders.create(() => Promise.reject(new Error('Locked')));
  const failed = await handOver('get_order', { id: broken.id });
  const doubtful = await handOver('add_note', { id: broken.id });
  for (const { id } of [failed, doubtful]) await makeDue(id, THREE_WEEKS_AGO);

  const direct = errand.platform.direct('alice');
  expect((await shown(direct, failed.id)).text).toContain('orders/get_order failed');
  expect((await shown(direct, doubtful.id)).text).toContain('orders/add_note may have run');
});

test('only its owner and admins see, pause, resume and remove a schedule', async () => {
  const { chat, id } = await add('Done');
  const run = async (who, text) => (await chat.command(who, `schedule ${text}`)).text;
  expect(await run('bob', `list ${errand.platform.people.alice}`)).not.toContain(id);
  for (const verb of ['pause', 'resume', 'remove']) expect(await run('bob', `${verb} ${id}`)).toContain('no schedule');

  await run('alice', `pause ${id}`);
  expect(await run('admin', 'list')).toMatch(new RegExp(`${id}.*\\n.*Paused`));
  await run('admin', `resume ${id}`);
  expect(await run('alice', 'list')).toMatch(new RegExp(`${id}.*\\n.*Next on .*${AT}`));
  await run('alice', `remove ${id}`);
  expect(await rowOf(id)).toBeUndefined();
});

test('a time zone that the platform does not know is asked for, and a person has at most 20 schedules', async () => {
  const chat = errand.platform.direct('bob');
  const { form } = await chat.command('bob', 'schedule add mon 9 Say hello');
  expect((await form.submit({ 'Time zone': 'Asia/Tokyo' })).text).toContain('mon at 9 (Asia/Tokyo)');

  const addOne = () => errand.platform.thread().command('bob', 'schedule add 1st 9 Say hello zone=UTC');
  const replies = await Promise.all(Array.from({ length: 21 }, addOne));
  expect(replies.filter(({ text }) => text.includes('can have 20 schedules'))).toHaveLength(2);
});

test('more of the timing is not taken for the start of the task', async () => {
  const chat = errand.platform.thread();
  const answerTo = async (rest) => (await chat.command('alice', `schedule add mon 9:00 ${rest}`)).text;
  for (const more of [
    'pm',
    'P.M.',
    'in the afternoon',
    'o’clock',
    'and 17',
    '17:00',
    '- 17:00',
    '– 17:00',
    'UTC',
    'utc+2',
    'EST',
    'Europe/Berlin',
  ]) {
    expect(await answerTo(`${more} Post it`), more).toContain('starts like part of the time');
  }
  for (const task of ['Amend it', 'POST it', '3 best orders', 'open/closed counts']) {
    await chat.command('admin', `schedule remove ${idIn(await answerTo(task))}`);
  }
});

test('a schedule is paused once its owner has left its channel, if that is private', async () => {
  const [left, open, stayed] = [await add('Secret'), await add('Public'), await add('Still here')];
  for (const { chat } of [left, stayed]) chat.makePrivate();
  for (const { chat } of [left, open]) chat.members.splice(chat.members.indexOf('U0ALICE'), 1);
  for (const { id } of [left, open, stayed]) await makeDue(id, THREE_WEEKS_AGO);

  expect((await shown(errand.platform.direct('alice'), left.id)).text).toContain('no longer in the private channel');
  await Promise.all([shown(open.chat, 'Public'), shown(stayed.chat, 'Still here')]);
  await until(async () => expect(await rowOf(left.id)).toMatchObject({ dueAt: null }));
  expect([left.script.requests, left.chat.posts()]).toEqual([[], []]);
});

test('a schedule that Slack keeps waiting holds up no other and no lock, and repeats no notice', async () => {
  const answers = [refusal(400, 'No'), 'Late'];
  const [stuck, other] = [await add(() => answers.shift()), await add('On time')];
  await makeDue(stuck.id, THREE_WEEKS_AGO);
  const direct = errand.platform.direct('alice');
  await shown(direct, stuck.id);
  const run = await until(async () => {
    expect(await rowOf(stuck.id)).toMatchObject({ failures: 1 });
    return (await errand.sql('SELECT "messageId" FROM "Turn" WHERE "messageId" LIKE $1', `%${stuck.id}%`))[0];
  });

  const asked = stuck.chat.hold('conversations.info');
  // The failed run is to be told of anew, in the same look that asks Slack.
  const again = `UPDATE "Schedule" SET at = replace(at, ':00', ':30'), "dueAt" = $2, "openRuns" = $3 WHERE id = $1`;
  await errand.sql(again, stuck.id, THREE_WEEKS_AGO, [run.messageId]);
  const answer = await asked;
  await errand.sql('SELECT FROM "Schedule" WHERE id = $1 FOR UPDATE NOWAIT', stuck.id);
  await makeDue(other.id, THREE_WEEKS_AGO);
  await shown(other.chat, 'On time');
  expect(answer.isAwaited()).toBe(true);

  answer.fail();
  await shown(stuck.chat, 'Late');
  await until(async () => expect(await errand.sql('SELECT FROM "Outbox" WHERE "dueAt" IS NOT NULL')).toEqual([]));
  expect(postsWith(direct, stuck.id)).toHaveLength(2);
});

test("its owner's Stop reaches a run, by button or word, but not from another conversation with the bot", async () => {
  const refund = () => calls(['refund_order', { id: errand.orders.create().id, amount: 5 }]);
  const [pressed, told] = [await add(refund()), await add(refund())];
  const runOf = async ({ id }) =>
    (await errand.sql('SELECT status, stopped FROM "Turn" WHERE "messageId" LIKE $1', `%${id}%`))[0];
  await errand.sql(
    `UPDATE "Schedule" SET place = jsonb_set(place, '{replyTo,thread}', $2) WHERE id = $1`,
    pressed.id,
    JSON.stringify(pressed.chat.add({ user: 'U0ALICE', text: 'Here' }).ts),
  );
  for (const { id } of [pressed, told]) await makeDue(id, THREE_WEEKS_AGO);
  for (const { chat } of [pressed, told]) await chat.button('Approve');

  await pressed.chat.pressStop('bob');
  await told.chat.say('alice', errand.model.script('Hello there').cue, { mention: 'bot' });
  await shown(told.chat, 'Hello there');
  await told.chat.pressStop('alice');
  for (const run of [pressed, told]) expect(await runOf(run)).toEqual({ status: 'open', stopped: false });

  await pressed.chat.pressStop('alice');
  const { channel } = told.chat;
  const stop = { type: 'message', channel, user: 'U0ALICE', text: 'stop', ts: '2.000000', thread_ts: '1.000000' };
  await errand.platform.emit(stop);
  for (const run of [pressed, told]) {
    await until(() => expect(run.chat.posts().flatMap(({ buttons }) => buttons)).toEqual([]));
    expect(await runOf(run)).toMatchObject({ stopped: true });
  }
});

test('a bot whose schedules are switched off takes no new one and runs none', async () => {
  const { chat, id, script } = await add('Done');
  await chat.command('admin', 'bot set main schedules no');
  expect((await chat.command('alice', 'schedule add daily 9 Hello')).text).toContain('switched off');
  await makeDue(id, THREE_WEEKS_AGO);
  expect((await shown(errand.platform.direct('alice'), id)).text).toContain('is now paused');
  expect(script.requests).toEqual([]);
});
