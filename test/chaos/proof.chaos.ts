// npm run chaos. CHAOS_TURNS and CHAOS_SEED set its size and its plan; CHAOS_WITHOUT=ledger|lease must make it find faults.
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
import { scratchFolder } from '../support/errand.ts';
import { startRedis } from '../support/redis.ts';
import { converse, TURNS_EACH } from './conversation.ts';
import { SEED } from './dice.ts';
import { createFaults } from './faults.ts';

const TURNS = Number(process.env.CHAOS_TURNS ?? 10_000);
const WITHOUT = process.env.CHAOS_WITHOUT;
const AT_ONCE = 45;
const TAKEOVER_LIMIT_MS = 10_000;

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

  const judged = verdicts.map((verdict) => verdict());
  const wrong = judged.flatMap((verdict) => verdict.wrong);
  const total = (name) => judged.reduce((sum, verdict) => sum + verdict[name], 0);
  const slowestTakeoverMs = Math.max(...faults.takeoverMs);
  console.log({
    turns: begun * TURNS_EACH,
    seconds: Math.round((Date.now() - startedAt) / 1000),
    faults: faults.done,
    slowestTakeoverMs,
    mayHaveRun: total('mayHaveRun'),
    markedRepeatsOnTelegram: total('markedRepeats'),
    wrong: wrong.reduce((counts, { what }) => Object.assign(counts, { [what]: (counts[what] ?? 0) + 1 }), {}),
  });

  if (WITHOUT)
    return expect(wrong.map(({ what }) => what)).toContain(WITHOUT === 'ledger' ? 'ran twice' : 'posted twice');
  expect(wrong.slice(0, 5)).toEqual([]);
  expect(slowestTakeoverMs).toBeLessThan(TAKEOVER_LIMIT_MS);
});
