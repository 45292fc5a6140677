// What is done to the processes and to their storage, one thing at a time.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { until } from '../support/errand.ts';
import { query } from '../support/services.ts';
import { pick, roll } from './dice.ts';

export const TAKEOVER_LIMIT_MS = 10_000;
const FREEZE_MS = 10_500;

const OWNER = `SELECT objid::bigint AS id FROM pg_locks JOIN pg_stat_activity USING (pid)
  WHERE locktype = 'advisory' AND classid = $1 AND application_name = $2`;

const WRITING = `SELECT FROM "Conversation" JOIN "Turn" ON "conversationId" = "Conversation".id
  JOIN "AgentToolExecution" call ON "turnId" = "Turn".id
  WHERE "wakeAt" IS NOT NULL AND "leaseOwner" = $1 AND call.status = 'running' AND tool NOT LIKE '%get_order'`;

export function createFaults({ errand, running, start, redis, dataDir, databaseUrl, presenceLock }) {
  const takeoverMs = [];
  const aWorker = (round) => pick(['worker 1', 'worker 2', 'worker 3'], 'worker', round);

  /** Sends the signal, and times how long the worker's conversations stay with it. */
  async function fell(name, signal) {
    // After a restart of PostgreSQL the worker may not be back yet, and would seem to hand over at once.
    const owner = await until(async () => (await query(databaseUrl, OWNER, presenceLock, name))[0].id);
    // The worst moment is while it has a write out.
    for (let tries = 0; tries < 200 && (await query(databaseUrl, WRITING, owner)).length === 0; tries++)
      await sleep(20);
    const fellAt = Date.now();
    running.get(name).signal(signal);
    const holds = async () =>
      (await query(databaseUrl, 'SELECT FROM "Conversation" WHERE "leaseOwner" = $1', owner)).length > 0;
    while ((await holds()) && Date.now() - fellAt < TAKEOVER_LIMIT_MS) await sleep(100);
    takeoverMs.push(Date.now() - fellAt);
    return fellAt;
  }

  const faults = {
    async 'kill a worker'(round) {
      await fell(aWorker(round), 'SIGKILL');
      await start(aWorker(round));
    },
    async 'freeze a worker'(round) {
      await sleep(Math.max(0, (await fell(aWorker(round), 'SIGSTOP')) + FREEZE_MS - Date.now()));
      running.get(aWorker(round)).signal('SIGCONT');
    },
    async 'kill the adapters'() {
      await running.get('adapters').end('SIGKILL');
      await start('adapters');
    },
    async 'freeze the adapters'(round) {
      running.get('adapters').signal('SIGSTOP');
      await sleep(FREEZE_MS * roll('freeze', round));
      running.get('adapters').signal('SIGCONT');
    },
    // Errand's own processes start the private cluster again.
    async 'kill PostgreSQL'() {
      const file = readdirSync(dataDir, { recursive: true }).find((name) => name.endsWith('postmaster.pid'));
      process.kill(Number.parseInt(readFileSync(join(dataDir, file), 'utf8'), 10), 'SIGKILL');
      await sleep(500);
      while (!(await query(databaseUrl, 'SELECT').catch(() => false))) await sleep(200);
      await sleep(2000);
    },
    'restart Redis': () => redis.restart(),
    async 'empty Redis'() {
      const client = new Redis(errand.options.env.REDIS_URL);
      await client.flushall();
      client.disconnect();
    },
  };

  const done = {};
  return {
    done,
    takeoverMs,
    /** Goes through all the faults in a seeded order, again and again, while `goesOn()`. */
    async inflict(goesOn, only) {
      for (let round = 0; goesOn(); round++) {
        const names = (only ?? Object.keys(faults)).toSorted((a, b) => roll(a, round) - roll(b, round));
        for (const name of names) {
          await sleep(500 + 2000 * roll('calm', name, round));
          if (!goesOn()) return;
          await faults[name](round);
          done[name] = (done[name] ?? 0) + 1;
        }
      }
    },
    haveAllHappened: (only) => (only ?? Object.keys(faults)).every((name) => done[name] >= (only ? 4 : 1)),
  };
}
