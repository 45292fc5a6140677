import { Redis } from 'ioredis';
import { describe, expect, test } from 'vitest';
import { calls } from '../fakes/model.ts';
import { startFakeSlack } from '../fakes/slack.ts';
import { deploy, gate, postsWith, report, shown } from '../support/deployment.ts';
import { until } from '../support/errand.ts';

async function deployIn({ onTestFinished }, options) {
  const errand = await deploy({ startPlatform: () => startFakeSlack({ mode: 'socket' }), ...options });
  onTestFinished(errand.close);
  return errand;
}

/** A held request times out in 10 s, which is too soon to start its worker's successor meanwhile. */
const startWithTwoWorkers = (errand) =>
  Promise.all(['adapters', 'workers', 'workers'].map((role) => errand.start(['--role', role])));

/** Takes the leases from the process that holds one, while its requests go on. */
const endHoldersSession = (errand) =>
  errand.sql(
    `SELECT pg_terminate_backend(pid) FROM pg_locks JOIN "Conversation" ON objid::bigint = "leaseOwner"
     WHERE locktype = 'advisory' AND mode = 'ExclusiveLock'`,
  );

const logged = (errand, text) =>
  until(() => expect(errand.processes.map(({ output }) => output).join()).toContain(text));

/** Lets the next worker answer, and only then the first one's `late` request and the `end` of its model's stream. */
async function expectAnswerToOutlast(errand, chat, late, end) {
  await endHoldersSession(errand);
  await shown(chat, 'The end.');
  late.pass();
  end.open();
  await logged(errand, 'Lost a lease');
  expect([chat.posts().map(({ text }) => text.trim()), chat.spinning()]).toEqual([['The end.'], false]);
}

describe.concurrent('several processes', () => {
  test('roles run apart, a message waits for a worker, and emptying Redis loses nothing', async (context) => {
    const errand = await deployIn(context, { queue: 'redis', start: false });
    await Promise.all([errand.start(['--role', 'http']), errand.start(['--role', 'adapters'])]);
    const readiness = async () => (await fetch(`${errand.url}/readyz`)).status;
    const { chat, refunds } = await errand.askForRefund();
    expect(await readiness()).toBe(503);

    const redis = new Redis(errand.options.env.REDIS_URL);
    await until(async () => expect(await redis.llen('bull:turns:wait')).toBeGreaterThan(0));
    await redis.flushdb();
    redis.disconnect();

    await errand.start(['--role', 'workers']);
    expect(await readiness()).toBe(200);
    await (await chat.button('Approve'))('alice');
    await shown(chat, 'Outcome: Refunded');
    expect(refunds()).toHaveLength(1);
  });

  test('a slow turn keeps its lease, while a frozen worker loses it and then neither writes nor sends', async (context) => {
    const errand = await deployIn(context, { start: false });
    const [, frozen] = await Promise.all([errand.start(['--role', 'adapters']), errand.start(['--role', 'workers'])]);
    const [stuck, slow, order] = [gate(), gate(), errand.orders.create()];
    const note = calls(['add_note', { id: order.id }]);
    const lost = await errand.ask(
      () => (lost.script.requests.length === 1 ? stuck.opened.then(() => note) : note),
      report,
    );
    await until(() => expect(lost.script.requests).toHaveLength(1));
    frozen.signal('SIGSTOP');

    await Promise.all([errand.start(['--role', 'workers']), errand.start(['--role', 'workers'])]);
    const kept = await errand.ask(() => slow.opened.then(() => 'Reply 1.'));
    const next = errand.model.script('Reply 2.');
    await kept.chat.say('alice', next.cue, { mention: 'bot' });

    await shown(lost.chat, 'Outcome: Noted');
    stuck.open();
    frozen.signal('SIGCONT');
    await until(() => expect(frozen.output).toContain('Lost a lease'));
    expect(order.calls('add_note')).toHaveLength(1);
    expect(lost.chat.posts()).toHaveLength(1);

    await until(async () =>
      expect(
        await errand.sql(`SELECT FROM "Turn" WHERE status = 'open' AND "createdAt" < now() - interval '9 s'`),
      ).not.toEqual([]),
    );
    expect([kept.script.requests.length, next.requests.length]).toEqual([1, 0]);
    slow.open();
    await shown(kept.chat, 'Reply 2.');
    expect(postsWith(kept.chat, 'Reply').map(({ text }) => text.trim())).toEqual(['Reply 1.', 'Reply 2.']);
  });

  test('a write that ends while the database is away is recorded as what it was', async (context) => {
    const errand = await deployIn(context, {});
    const slow = gate();
    const { chat, refunds } = await errand.askForRefund(() => slow.opened.then(() => 'Refunded in the dark.'));
    await (await chat.button('Approve'))('alice');
    await until(() => expect(refunds()).toHaveLength(1));
    await errand.sql(
      'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()',
    );
    slow.open();
    await shown(chat, 'Outcome: Refunded in the dark.');
    await shown(chat, 'It ran.');
    expect(refunds()).toHaveLength(1);
  });

  test('a kill in the middle of a stream leaves one whole answer and nothing spinning', async (context) => {
    const errand = await deployIn(context, {});
    async function* cutShort() {
      yield 'A first attempt.\n\nMore ';
      await gate().opened;
    }
    const { chat, script } = await errand.ask(() =>
      script.requests.length === 1 ? { chunks: cutShort() } : 'The second attempt.',
    );
    await until(() => expect(postsWith(chat, 'A first attempt.')).toHaveLength(1));
    await errand.kill();
    await errand.start();
    await shown(chat, 'The second attempt.');
    expect(chat.posts().map(({ text }) => text.trim())).toEqual(['The second attempt.']);
  });

  test('after a kill, an approved turn does not answer in the message of the later turn that was cut short', async (context) => {
    const errand = await deployIn(context, {});
    const streamsOpened = () => errand.platform.calls.filter(({ method }) => method === 'chat.startStream').length;
    const refunding = gate();
    const { chat } = await errand.askForRefund(() => refunding.opened.then(() => 'Refunded.'));
    const approve = await chat.button('Approve');
    async function* cutShort() {
      yield 'A first attempt.\n\nMore ';
      await gate().opened;
    }
    const later = errand.model.script(() => (later.requests.length === 1 ? { chunks: cutShort() } : 'The later one.'));
    await chat.say('alice', later.cue, { mention: 'bot' });
    await until(async () => expect(await errand.sql(`SELECT FROM "Turn" WHERE progress ? 'ts'`)).toHaveLength(1));
    await approve('alice');
    await errand.kill();

    // The approved turn cannot tell whether its own stream was opened, and looks for it.
    const before = streamsOpened();
    chat.spoilSend('error');
    await errand.start();
    await until(() => expect(streamsOpened()).toBeGreaterThan(before));
    refunding.open();
    await shown(chat, 'The later one.');
    expect(chat.posts().map(({ text }) => text.match(/It ran|Outcome|The later one/)?.[0])).toEqual([
      'It ran',
      'Outcome',
      'The later one',
    ]);
  });

  test.for(['chat.appendStream', 'chat.update'])(
    'progress by %s that arrives after the next worker has answered leaves the answer as it is',
    async (method, context) => {
      const errand = await deployIn(context, { start: false });
      await startWithTwoWorkers(errand);
      const [more, end] = [gate(), gate()];
      async function* slowly() {
        yield 'A first attempt.\n\nMore ';
        await more.opened;
        yield 'of it.\n\nAnd ';
        await end.opened;
      }
      if (method === 'chat.update') errand.platform.spoil('chat.startStream', { refuse: 'feature_disabled' });
      const { chat, script } = await errand.ask(() =>
        script.requests.length === 1 ? { chunks: slowly() } : 'The end.',
      );
      await until(() => expect(postsWith(chat, 'A first attempt.')).toHaveLength(1));
      const held = chat.hold(method);
      more.open();
      const late = await held;
      await expectAnswerToOutlast(errand, chat, late, end);
    },
  );

  test('progress that opens after the next worker has answered is taken down again', async (context) => {
    const errand = await deployIn(context, { start: false });
    await startWithTwoWorkers(errand);
    const [ready, end] = [gate(), gate()];
    async function* slowly() {
      await ready.opened;
      yield 'A first attempt.\n\nMore ';
      await end.opened;
    }
    const { chat, script } = await errand.ask(() => (script.requests.length === 1 ? { chunks: slowly() } : 'The end.'));
    const held = chat.hold('chat.startStream');
    ready.open();
    const late = await held;
    await expectAnswerToOutlast(errand, chat, late, end);
  });

  test('a write is not sent by a worker that lost its lease while it recorded the start', async (context) => {
    const errand = await deployIn(context, {});
    const { chat, refunds } = await errand.askForRefund();
    const approve = await chat.button('Approve');
    await errand.sql(
      `CREATE TABLE go ();
       CREATE FUNCTION wait() RETURNS trigger LANGUAGE plpgsql
         AS 'BEGIN WHILE NOT EXISTS (SELECT FROM go) LOOP PERFORM pg_sleep(0.05); END LOOP; RETURN new; END';
       CREATE TRIGGER wait BEFORE UPDATE ON "AgentToolExecution" FOR EACH ROW
         WHEN (new.status = 'running') EXECUTE FUNCTION wait()`,
    );
    await approve('alice');
    const waiting = `SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()`;
    await until(async () => expect(await errand.sql(waiting)).toHaveLength(1));

    await endHoldersSession(errand);
    await logged(errand, 'Lost the database');
    await errand.sql('INSERT INTO go DEFAULT VALUES');
    await until(() => expect(postsWith(chat, /may have run|It ran/)).toHaveLength(1));
    expect(refunds()).toEqual([]);
  });

  test("a card that arrives after its successor's is taken down again", async (context) => {
    const errand = await deployIn(context, { start: false });
    await startWithTwoWorkers(errand);
    const ready = gate();
    const refund = calls(['refund_order', { id: errand.orders.create().id, amount: 1 }]);
    const { chat, script } = await errand.ask(() => ready.opened.then(() => refund), report);
    await until(() => expect(script.requests).toHaveLength(1));
    const held = chat.hold('chat.postMessage');
    ready.open();
    const late = await held;

    await endHoldersSession(errand);
    const approve = await chat.button('Approve');
    late.pass();
    await approve('alice');
    await shown(chat, 'Outcome: Refunded');
    expect((await shown(chat, 'refund_order on')).text).toContain('It ran.');
  });

  test("a card's edit that arrives after its successor's is put right", async (context) => {
    const errand = await deployIn(context, { start: false });
    await startWithTwoWorkers(errand);
    const refunding = gate();
    const { chat, refunds } = await errand.askForRefund(() => refunding.opened.then(() => 'Refunded.'));
    const approve = await chat.button('Approve');
    const held = chat.hold('chat.update');
    await approve('alice');
    const late = await held;

    await endHoldersSession(errand);
    refunding.open();
    await until(async () => {
      if (postsWith(chat, 'may have run').length > 0) await (await chat.button('Dismiss'))('alice');
      expect(postsWith(chat, 'Outcome:')).toHaveLength(1);
    });
    const { text } = await shown(chat, /It ran|was not retried/);
    late.pass();
    await shown(chat, text);
    expect(refunds().length).toBeLessThan(2);
  });

  test('SIGTERM lets a turn finish', async (context) => {
    const errand = await deployIn(context, {});
    const slow = gate();
    const { chat, script } = await errand.ask(() => slow.opened.then(() => 'Finished first.'));
    await until(() => expect(script.requests).toHaveLength(1));
    const exited = errand.processes[0].end();
    await until(() => expect(fetch(`${errand.url}/healthz`)).rejects.toThrow());
    slow.open();
    expect(await exited).toBe(0);
    expect(postsWith(chat, 'Finished first.')).toHaveLength(1);
  });
});
