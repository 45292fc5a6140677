import { createPostgresBackend, Queue, runMigrations, Worker, withBackend } from 'bullmq';
import pg from 'pg';
import { messageOf, UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';

type Closable = { close(): Promise<void> };
type TurnJob = { conversation: string };

/** Jobs only wake workers. What there is to do is in Postgres, so a job may be lost or repeated. */
export interface TurnQueue extends Closable {
  add(conversation: string): void;
  work(attend: (conversation: string) => Promise<void>, concurrency: number): Closable;
}

const NAME = 'turns';
const QUEUE_OPTIONS = {
  defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
  streams: { events: { maxLen: 100 } },
};

export async function openQueue(urls: { database: string; redis?: string }, log: Log): Promise<TurnQueue> {
  const backend = await (urls.redis ? onRedis(urls.redis) : onPostgres(urls.database));
  let reportedAt = 0;
  const report = (error: unknown) => {
    if (Date.now() - reportedAt < 10_000) return;
    reportedAt = Date.now();
    log.warn({ error }, 'The queue failed; the sweep finds the work meanwhile');
  };
  backend.queue.on('error', report);

  // What comes in while one batch is on its way goes in the next, so a burst costs few round trips.
  const waiting = new Set<string>();
  let sending = false;
  async function send() {
    sending = true;
    while (waiting.size > 0) {
      const jobs = [...waiting].map((conversation) => ({ name: 'turn', data: { conversation } }));
      waiting.clear();
      await backend.queue.addBulk(jobs).catch(report);
    }
    sending = false;
  }

  return {
    add(conversation) {
      waiting.add(conversation);
      if (!sending) void send();
    },
    work(attend, concurrency) {
      const worker = backend.work(({ data }) => attend(data.conversation), concurrency);
      worker.on('error', report);
      // The caller waits for its own turns. Waiting on the queue as well would hang while that is down.
      return { close: () => worker.close(true) };
    },
    close: () => backend.queue.close(),
  };
}

type Processor = (job: { data: TurnJob }) => Promise<void>;

async function onPostgres(connectionString: string) {
  const client = new pg.Client({ connectionString });
  await client.connect();
  await runMigrations(client).finally(() => client.end());

  const postgres = withBackend(createPostgresBackend);
  const connection = { connectionString, max: 3, idleTimeoutMillis: 0 };
  return {
    queue: new postgres.Queue<TurnJob>(NAME, { ...QUEUE_OPTIONS, connection }),
    work: (processor: Processor, concurrency: number) =>
      new postgres.Worker<TurnJob>(NAME, processor, { connection, concurrency }),
  };
}

async function onRedis(url: string) {
  const { Redis } = await import('ioredis');
  const probe = new Redis(url, { lazyConnect: true, retryStrategy: null });
  let cause: unknown;
  probe.on('error', (error) => (cause = error));
  try {
    await probe.connect();
    await probe.ping();
  } catch (error) {
    throw new UserError(`Cannot use Redis at ${new URL(url).host} (${messageOf(cause ?? error)}); check REDIS_URL.`);
  } finally {
    probe.disconnect();
  }

  const connection = { url, retryStrategy: () => 500 };
  return {
    queue: new Queue<TurnJob>(NAME, { ...QUEUE_OPTIONS, connection: { ...connection, enableOfflineQueue: false } }),
    work: (processor: Processor, concurrency: number) =>
      new Worker<TurnJob>(NAME, processor, { connection, concurrency }),
  };
}
