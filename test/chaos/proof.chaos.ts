// npm run chaos. CHAOS_TURNS and CHAOS_SEED set its size and its plan; CHAOS_WITHOUT names a safeguard to take out.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { joinCluster } from '../../src/store/cluster/cluster.ts';
import { LOCKS } from '../../src/store/session.ts';
import { createLog } from '../../src/support/log.ts';
import { startFakeDiscord } from '../fakes/discord.ts';
import { startFakeSlack } from '../fakes/slack.ts';
import { startFakeTelegram } from '../fakes/telegram.ts';
import { startToolServer } from '../fakes/tool-server.ts';
import { deploy } from '../support/deployment.ts';
import { scratchFolder, until } from '../support/errand.ts';
import { startRedis } from '../support/redis.ts';
import { query } from '../support/services.ts';
import { converse, TURNS_EACH } from './conversation.ts';
import { SEED } from './dice.ts';
import { createFaults, TAKEOVER_LIMIT_MS } from './faults.ts';

const TURNS = Number(process.env.CHAOS_TURNS ?? 10_000);
const WITHOUT = process.env.CHAOS_WITHOUT;
const AT_ONCE = 45;

/** What the proof must find without each safeguard. */
const FINDINGS = {
  ledger: ['ran twice'],
  lease: ['posted twice'],
  policy: ['ran unapproved'],
  order: ['out of order'],
  edits: ['card stuck'],
  takeover: ['unanswered', 'slow takeover', 'work left'],
};

const WORK_LEFT = `SELECT "conversationId" FROM "Turn" WHERE status = 'open'
  UNION SELECT "conversationId" FROM "Outbox" WHERE "dueAt" IS NOT NULL`;

test(`${TURNS} turns with seed ${SEED}${WITHOUT ? `, without the ${WITHOUT}` : ''}`, async () => {
  const platforms = await Promise.all([
    startFakeSlack({ mode: 'socket' }),
    startFakeDiscord(),
    startFakeTelegram({ floodLimits: false }),
  ]);
  const notes = new Map();
  const notesServer = await startToolServer({
    era: 'rest-calls',
    tools: { add_note: { run: (args, context) => notes.get(args.id)(args, context) } },
  });
  const redis = await startRedis(scratchFolder());
  const sabotage = WITHOUT && {
    CHAOS_WITHOUT: WITHOUT,
    NODE_OPTIONS: `--import ${join(import.meta.dirname, 'sabotage.mjs')}`,
  };
  const errand = await deploy({
    start: false,
    env: Object.assign(
      { DATABASE_URL: '', ERRAND_DATA_DIR: 'data', REDIS_URL: redis.url },
      sabotage,
      ...platforms.map(({ env }) => env),
    ),
    configure(config) {
      config.spaces = platforms.flatMap(({ spaces }) => spaces);
      config.limits = { messagesPerPersonPerDay: TURNS * 10 };
      config.servers = {
        orders: { ...config.servers.orders, timeout: '3s' },
        notes: { url: notesServer.url, timeout: '3s' },
      };
      config.bots.main.tools['notes/add_note'] = { confirm: false };
      delete config.bots.main.tools['orders/add_note'];
    },
  });
  const running = new Map();
  const start = async (name) =>
    running.set(name, await errand.start(['--role', name === 'adapters' ? name : 'workers'], { PGAPPNAME: name }));
  await Promise.all(['adapters', 'worker 1', 'worker 2', 'worker 3'].map(start));
  const dataDir = join(errand.options.cwd, 'data');
  const { url: databaseUrl, leave } = await joinCluster(dataDir, () => {}, createLog('silent'));
  await leave();
  onTestFinished(async () => {
    await Promise.all([...running.values()].map((process) => process.end()));
    await Promise.all([
      errand.close(),
      redis.stop(),
      notesServer.close(),
      ...platforms.map((platform) => platform.close()),
    ]);
  });

  const faults = createFaults({ errand, running, start, redis, dataDir, databaseUrl, presenceLock: LOCKS.presence });
  const only = WITHOUT ? ['kill a worker'] : undefined;
  const verdicts = [];
  let begun = 0;
  const goesOn = () => begun * TURNS_EACH < TURNS || !faults.haveAllHappened(only);
  async function person() {
    while (goesOn()) verdicts.push(await converse({ ...errand, notes }, platforms[begun % platforms.length], begun++));
  }
  const startedAt = Date.now();
  await Promise.all([faults.inflict(goesOn, only), ...Array.from({ length: AT_ONCE }, person)]);
  await sleep(2000);
  // An answer on screen may be progress that was never finished. A send that gets no response takes longest.
  const workLeft = () => query(databaseUrl, WORK_LEFT);
  await until(async () => expect(await workLeft()).toEqual([]), WITHOUT ? 1000 : undefined).catch(() => {});

  const judged = verdicts.map((verdict) => verdict());
  const wrong = judged.flatMap((verdict) => verdict.wrong);
  const total = (name) => judged.reduce((sum, verdict) => sum + verdict[name], 0);
  const slowestTakeoverMs = Math.max(...faults.takeoverMs);
  if (slowestTakeoverMs >= TAKEOVER_LIMIT_MS) wrong.push({ what: 'slow takeover' });
  for (const row of await workLeft()) wrong.push({ what: 'work left', ...row });
  console.log({
    turns: begun * TURNS_EACH,
    seconds: Math.round((Date.now() - startedAt) / 1000),
    faults: faults.done,
    slowestTakeoverMs,
    writes: total('writes'),
    mayHaveRun: total('mayHaveRun'),
    markedRepeatsOnTelegram: total('markedRepeats'),
    wrong: wrong.reduce((counts, { what }) => Object.assign(counts, { [what]: (counts[what] ?? 0) + 1 }), {}),
  });

  if (WITHOUT) return expect(wrong.map(({ what }) => what)).toEqual(expect.arrayContaining(FINDINGS[WITHOUT]));
  expect(wrong.slice(0, 5)).toEqual([]);
  // Nearly two of each conversation's turns should write. Running none would pass every other check.
  expect(total('writes')).toBeGreaterThan(begun * 1.5);
});
