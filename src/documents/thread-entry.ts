import { parentPort, workerData } from 'node:worker_threads';
import { UserError } from '../support/errors.ts';
import { parse } from './parse.ts';
import type { ThreadReply } from './thread.ts';

const reply = (message: ThreadReply) => parentPort?.postMessage(message);

try {
  reply({ document: await parse(workerData) });
} catch (error) {
  // An error loses its class between threads, so a refusal travels as a message.
  if (!(error instanceof UserError)) throw error;
  reply({ refusal: error.message });
}
