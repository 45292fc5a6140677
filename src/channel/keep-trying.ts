import type { Log } from '../support/log.ts';
import { backOffMs, pause } from '../support/time.ts';
import { RateLimited } from './send-error.ts';

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 15_000;

/** Outlasts an outage of a platform or of storage. Gives nothing once `signal` has aborted. */
export async function keepTrying<Result>(log: Log, signal: AbortSignal, attempt: () => Promise<Result>) {
  for (let failures = 1; !signal.aborted; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (signal.aborted) break;
      log.warn({ error }, 'Receiving failed, and will be tried again');
      const backOff = backOffMs(failures, FIRST_RETRY_MS, LONGEST_RETRY_MS);
      await pause(error instanceof RateLimited ? error.retryAfterMs : backOff, signal);
    }
  }
  return undefined;
}
