import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * A kernel lock on a file (flock). It lasts until every process that has the descriptor has closed it or died,
 * so unlike a pid file it is never stale, whatever zombies linger and whichever pids are reused.
 */
export interface Lock {
  descriptor: number;
  release(): void;
}

type Mode = 'shared' | 'exclusive';

export const POLL_MS = 15;
const OPEN_FLAGS = constants.O_RDWR | constants.O_CREAT;
const MACOS_LOCK_FLAGS = { shared: 0x10, exclusive: 0x20 };

/** Node has no flock(2), but a lock that flock(1) puts on our descriptor stays when it exits. */
async function openLockedOnLinux(file: string, mode: Mode): Promise<number | undefined> {
  const descriptor = openSync(file, OPEN_FLAGS, 0o600);
  const flock = spawn('flock', ['-n', mode === 'shared' ? '-s' : '-x', '3'], {
    stdio: ['ignore', 'ignore', 'inherit', descriptor],
    env: { PATH: `${process.env.PATH}:/usr/bin:/bin` },
    detached: true,
  });
  const [status] = await once(flock, 'exit');
  if (status === 0) return descriptor;
  closeSync(descriptor);
  if (status !== 1) throw new Error(`Could not lock ${file}`);
}

function openLockedOnMacos(file: string, mode: Mode): number | undefined {
  try {
    return openSync(file, OPEN_FLAGS | constants.O_NONBLOCK | MACOS_LOCK_FLAGS[mode], 0o600);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
  }
}

export async function tryLock(file: string, mode: Mode = 'exclusive'): Promise<Lock | undefined> {
  const descriptor = await (process.platform === 'darwin' ? openLockedOnMacos : openLockedOnLinux)(file, mode);
  return descriptor === undefined ? undefined : { descriptor, release: () => closeSync(descriptor) };
}

export async function waitForLock(file: string, mode: Mode = 'exclusive'): Promise<Lock> {
  for (;;) {
    const lock = await tryLock(file, mode);
    if (lock) return lock;
    await sleep(POLL_MS);
  }
}

export async function withLock<T>(file: string, work: () => Promise<T>): Promise<T> {
  const lock = await waitForLock(file);
  try {
    return await work();
  } finally {
    lock.release();
  }
}

export async function isLocked(file: string): Promise<boolean> {
  const lock = await tryLock(file);
  lock?.release();
  return !lock;
}
