import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { UserError } from '../../support/errors.ts';
import type { Log } from '../../support/log.ts';
import { openDataDir } from './data-dir.ts';
import { isLocked, waitForLock, withLock } from './lock.ts';
import { reachServer, stopServer, urlOf } from './server.ts';

export interface Cluster {
  url: string;
  /** Stops the server too, unless another process still uses it. */
  leave(): Promise<void>;
}

const RETRY_MS = 1000;

/** Joins the users of the private PostgreSQL cluster in a data directory, and keeps it running until `leave`. */
export async function joinCluster(dataDir: string, say: (text: string) => void, log: Log): Promise<Cluster> {
  if (process.platform === 'win32') {
    throw new UserError('Errand runs its own database on Linux and macOS only. Set DATABASE_URL, or use WSL.');
  }
  const layout = openDataDir(dataDir);
  let leaving: Promise<void> | undefined;
  /** An idle connection, whose end tells us that the server may have died. */
  let sentinel: pg.Client;

  async function watch(mayMove: boolean) {
    sentinel = await reachServer(layout, mayMove, say);
    sentinel.once('end', revive);
  }

  async function revive() {
    if (!leaving) log.warn('Lost the private database; bringing it back');
    while (!leaving) {
      try {
        return await withLock(layout.controlLock, async () => (leaving ? undefined : watch(false)));
      } catch (error) {
        log.error({ error }, 'Could not restart the private database; trying again');
        await sleep(RETRY_MS);
      }
    }
  }

  const membership = await withLock(layout.controlLock, async () => {
    await watch(!(await isLocked(layout.usersLock)));
    return waitForLock(layout.usersLock, 'shared');
  });

  return {
    url: urlOf(layout),
    leave() {
      leaving ??= withLock(layout.controlLock, async () => {
        await sentinel.end();
        membership.release();
        if (!(await isLocked(layout.usersLock))) await stopServer(layout);
      });
      return leaving;
    },
  };
}
