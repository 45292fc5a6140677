import { Worker } from 'node:worker_threads';
import { UserError } from '../support/errors.ts';
import { type Document, MEGABYTE } from './document.ts';
import type { ParseJob } from './parse.ts';

export type ThreadReply = { document: Document } | { refusal: string };

const LIMITS = { seconds: 60, megabytes: 768 };
const MEMORY_CHECK_MS = 50;

// A thread cannot load TypeScript, so the sources use the built file.
const ENTRY = new URL(
  import.meta.url.endsWith('.ts') ? '../../dist/src/documents/thread-entry.js' : './thread-entry.js',
  import.meta.url,
);

let previous: Promise<unknown> = Promise.resolve();

/** Parses off the event loop. Files take turns, so however many arrive they cost one core and one memory limit. */
export function parseInThread(job: ParseJob, limits = LIMITS): Promise<Document> {
  const result = previous.then(() => runThread(job, limits));
  previous = Promise.allSettled([result]).then(() => {});
  return result;
}

async function runThread({ format, data }: ParseJob, { seconds, megabytes }: typeof LIMITS): Promise<Document> {
  const copy = new Uint8Array(data);
  const worker = new Worker(ENTRY, {
    workerData: { format, data: copy },
    transferList: [copy.buffer],
    // The process's own flags may preload code that a parser has no use for.
    execArgv: [],
    // Only a backstop: it does not count buffers, which is where compressed data swells.
    resourceLimits: { maxOldGenerationSizeMb: 2 * megabytes },
  });
  const memoryCeiling = process.memoryUsage.rss() + megabytes * MEGABYTE;
  const timers: NodeJS.Timeout[] = [];
  try {
    const reply = await new Promise<ThreadReply>((resolve, reject) => {
      const refuse = (need: string) => resolve({ refusal: `it needs more than ${need}. Split it into parts.` });
      const checkMemory = () => process.memoryUsage.rss() > memoryCeiling && refuse(`${megabytes} MB of memory`);
      timers.push(setTimeout(refuse, seconds * 1000, `${seconds} seconds`), setInterval(checkMemory, MEMORY_CHECK_MS));
      worker.on('message', resolve).on('error', reject);
      worker.on('exit', () => reject(new Error('The thread that reads documents ended without a result')));
    });
    if ('refusal' in reply) throw new UserError(reply.refusal);
    return reply.document;
  } finally {
    timers.forEach(clearTimeout);
    await worker.terminate();
  }
}
