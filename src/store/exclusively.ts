import type { Log } from '../support/log.ts';
import { pause } from '../support/time.ts';
import type { Session } from './session.ts';

const RETRY_MS = 500;

/** Runs `work` in one process at a time, until it finishes or `signal` aborts. Another takes over if this one dies. */
export async function exclusively(
  { session, log }: { session: Session; log: Log },
  name: string,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const report = (error: unknown) => void log.warn({ error, name }, 'Could not reach a lock');
  do {
    const lock = await session.tryLock(name).catch(report);
    if (!lock) continue;
    try {
      await work(AbortSignal.any([signal, lock.lost]));
    } finally {
      await lock.unlock().catch(report);
    }
    if (!lock.lost.aborted) return;
  } while (await pause(RETRY_MS, signal));
}
