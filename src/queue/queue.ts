import { createPostgresBackend, Queue, runMigrations, Worker, withBackend } from 'bullmq';
import pg from 'pg';
import { batched } from '../support/batch.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';

type Closable = { close(): Promise<void> };
type Job = { ids: string[] };

/** Jobs only wake workers. What there is to do is in Postgres, so a job holds just ids, and may be lost or repeated. */
export interface Queues extends Closable {
  add(queue: string, id: string): void;
  /** A job is done once `wake` has returned for each of its ids. */
  work(queue: string, wake: (id: string) => void): Closable;
}

const QUEUE_OPTIONS = {
  defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
  streams: { events: { maxLen: 100 } },
};
const IDS_PER_JOB = 25;
const BURST_MS = 25;
const REPORT_EVERY_MS = 10_000;

export async function openQueues(urls: { database: string; redis?: string }, log: Log): Promise<Queues> {
  const backend = await (urls.redis ? onRedis(urls.redis) : onPostgres(urls.database));
  let reportedAt = 0;
  const report = (error: unknown) => {
    if (Date.now() - reportedAt < REPORT_EVERY_MS) return;
    reportedAt = Date.now();
    log.warn({ error }, 'The queue failed; the sweep finds the work meanwhile');
  };

  function open(name: string) {
    const queue = backend.queue(name);
    queue.on('error', report);
    // A job costs more than all of a turn's own writes, so the ids of a burst share jobs.
    const add = batched((ids: string[]) => {
      const jobs = Array.from({ length: Math.ceil(ids.length / IDS_PER_JOB) }, (_, index) => ({
        ids: ids.slice(index * IDS_PER_JOB, (index + 1) * IDS_PER_JOB),
      }));
      return Promise.all(jobs.map((job) => queue.add(name, job)));
    }, BURST_MS);
    return { add, close: () => queue.close() };
  }
  const opened = new Map<string, ReturnType<typeof open>>();

  return {
    add(name, id) {
      const queue = opened.get(name) ?? open(name);
      opened.set(name, queue);
      queue.add(id).catch(report);
    },
    work(name, wake) {
      const worker = backend.worker(name, async ({ data }) => data.ids.forEach((id) => void wake(id)));
      worker.on('error', report);
      // Waiting for the last job would hang while the queue is down.
      return { close: () => worker.close(true) };
    },
    close: async () => void (await Promise.all([...opened.values()].map((queue) => queue.close()))),
  };
}

type Processor = (job: { data: Job }) => Promise<void>;

/** BullMQ sends the same few statements for every job, and leaves PostgreSQL to parse and plan them each time. */
class PreparingClient extends pg.Client {
  static readonly #names = new Map<string, string>();

  override query(...[text, values, ...rest]: unknown[]): never {
    const names = PreparingClient.#names;
    if (typeof text === 'string' && Array.isArray(values)) {
      if (!names.has(text)) names.set(text, `queue-${names.size}`);
      text = { name: names.get(text), text };
    }
    return Reflect.apply(super.query, this, [text, values, ...rest]) as never;
  }
}

async function onPostgres(connectionString: string) {
  const client = new pg.Client({ connectionString });
  await client.connect();
  await runMigrations(client).finally(() => client.end());

  const postgres = withBackend(createPostgresBackend);
  const connection = { connectionString, max: 3, idleTimeoutMillis: 0, Client: PreparingClient };
  return {
    queue: (name: string) => new postgres.Queue<Job>(name, { ...QUEUE_OPTIONS, connection }),
    worker: (name: string, processor: Processor) => new postgres.Worker<Job>(name, processor, { connection }),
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
    queue: (name: string) =>
      new Queue<Job>(name, { ...QUEUE_OPTIONS, connection: { ...connection, enableOfflineQueue: false } }),
    worker: (name: string, processor: Processor) => new Worker<Job>(name, processor, { connection }),
  };
}
