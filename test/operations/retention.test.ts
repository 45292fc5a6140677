import { Redis } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import { openQueues } from '../../src/queue/queue.ts';
import { createLog } from '../../src/support/log.ts';
import { shown, useDeployment } from '../support/deployment.ts';
import { until } from '../support/errand.ts';
import { createDatabase, createRedisUrl, query } from '../support/services.ts';
import { onSlack } from './set-up.ts';

const errand = useDeployment({ startPlatform: onSlack });
const retain = async (words, who = 'admin') =>
  (await errand.platform.direct(who).command(who, `limit retention ${words}`)).text;
const count = async (rows) => (await errand.sql(`SELECT count(*)::int FROM ${rows}`))[0].count;
const becomes = (rows, number) => until(async () => expect(await count(rows), rows).toBe(number));

async function age(days) {
  await becomes('"Outbox" WHERE "dueAt" IS NOT NULL', 0);
  const earlier = (column) => `"${column}" = "${column}" - interval '${days} days'`;
  for (const table of ['Turn', 'AgentToolExecution']) {
    await errand.sql(`UPDATE "${table}" SET ${earlier('createdAt')}, ${earlier('finishedAt')}`);
  }
  for (const table of ['AuditEvent', 'SettingsChange']) await errand.sql(`UPDATE "${table}" SET ${earlier('at')}`);
}

async function refund() {
  const asked = await errand.askForRefund();
  await (await asked.chat.button('Approve'))('alice');
  await shown(asked.chat, 'Outcome:');
  return asked;
}

test('the audit and conversations are deleted separately, once that is set, and never what is open', async () => {
  const [first, open] = [await refund(), await errand.askForRefund()];
  const approve = await open.chat.button('Approve');
  await errand.sql(
    `INSERT INTO "AuditEvent" (actor, action, detail) SELECT 'a', 'b', '{}' FROM generate_series(1, 1200)`,
  );
  await age(10);
  expect(await retain('')).toContain('kept forever, and the audit forever');
  expect(await retain('audit 1', 'alice')).toContain('Only an Errand admin');
  expect(await retain('audit 0')).toContain('whole number of days');

  await retain('audit 11');
  await becomes('"Outbox"', 1);
  expect([await count('"Turn"'), await count('"AgentToolExecution"')]).toEqual([2, 2]);

  await retain('audit 9');
  await becomes('"AuditEvent"', 0);
  await becomes(`"SettingsChange" WHERE path[1] <> 'retention'`, 0);
  expect([await count('"Turn"'), await count('"AgentToolExecution"')]).toEqual([2, 1]);
  const next = errand.model.script('Next.');
  await first.chat.say('alice', next.cue, { mention: 'bot' });
  await shown(first.chat, 'Next.');
  expect(next.requests[0].text).not.toContain('did not run');

  await retain('audit forever');
  const second = await refund();
  await age(2);
  await errand.sql(
    `INSERT INTO "Outbox" (id, "conversationId", address, content, "dueAt")
     SELECT days, (SELECT min(id) FROM "Conversation"), '{}', jsonb_build_object('setAsideAt', now() - days * interval '1 day'), NULL
     FROM unnest('{0,2}'::int[]) days`,
  );
  await retain('conversations 1');
  await becomes(`"Outbox" WHERE content ? 'setAsideAt'`, 1);
  await becomes(`"Turn" WHERE message->>'text' <> '' OR steps::text <> '[]'`, 1);
  expect(await count('"AgentToolExecution"')).toBe(2);
  await second.message.redeliver();
  expect(await count(`"Turn" WHERE status = 'open'`)).toBe(1);

  await age(3);
  await retain('conversations 2');
  await becomes('"Turn"', 1);
  expect(await count('"Conversation"')).toBe(1);
  await approve('alice');
  await shown(open.chat, 'Outcome: Refunded');
});

test('a conversation that is spoken in while its old turns are being deleted stays', async () => {
  await retain('conversations forever');
  const { chat } = await errand.ask('Old.');
  await shown(chat, 'Old.');
  await age(10);
  const lock = await errand.lock('SELECT FROM "Turn" FOR UPDATE');
  await retain('conversations 5');
  await lock.awaitedBy(1);
  await chat.say('alice', errand.model.script('New.').cue, { mention: 'bot' });
  await shown(chat, 'New.');
  await becomes('"Conversation" WHERE "wakeAt" IS NOT NULL', 0);
  await lock.release();
  await becomes(`"Turn" WHERE steps::text LIKE '%Old.%'`, 0);
  expect(await count('"Turn"')).toBe(1);
});

test('usage outlasts the calls of a day on which a request is still open', async () => {
  await retain('conversations forever');
  await (await errand.askForRefund()).chat.button('Approve');
  await refund();
  await age(20);
  const usage = async () => (await errand.platform.direct('admin').command('admin', 'usage tool')).text;
  const before = await usage();
  await retain('audit 15');
  await becomes('"AgentToolExecution"', 1);
  expect(await usage()).toBe(before);
});

test.each(['postgres', 'redis'])('the queue on %s keeps no finished job, and few events', async (backend) => {
  // Up to ten ids share a job, and each job makes at least three events.
  const IDS = 1500;
  const FEW_EVENTS = 300;
  const urls = { database: await createDatabase(), redis: backend === 'redis' ? await createRedisUrl() : undefined };
  const queues = await openQueues(urls, createLog('error'));
  let done = 0;
  const worker = queues.work('turns', async () => void done++, 50);
  const redis = urls.redis && new Redis(urls.redis);
  onTestFinished(() => Promise.all([worker.close(), queues.close(), redis?.quit()]));
  for (let id = 0; id < IDS; id++) queues.add('turns', String(id));

  const rowsOf = async (table) => (await query(urls.database, `SELECT FROM bullmq.${table}`)).length;
  await until(async () => {
    expect(done).toBe(IDS);
    expect(redis ? (await redis.keys('bull:turns:[0-9]*')).length : await rowsOf('job')).toBe(0);
  });
  expect(await (redis ? redis.xlen('bull:turns:events') : rowsOf('event'))).toBeLessThan(FEW_EVENTS);
});
