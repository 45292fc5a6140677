import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { UserError } from '../../support/errors.ts';
import type { Account } from './account.ts';
import type { Layout } from './data-dir.ts';
import type { Lock } from './lock.ts';

export interface Launcher {
  layout: Layout;
  /** The folder of PostgreSQL's programs. */
  programs: string;
  account: Account;
  serverLock: Lock;
}

const FIRST_PATH_DESCRIPTOR = 4;

/**
 * Runs one of PostgreSQL's programs, out of reach of the terminal's Ctrl-C and without Errand's environment.
 *
 * `paths` maps options to the files that they name. Another account may be unable to walk to those, as under /root,
 * so it is handed them open and names them through /proc. That gives it these files and nothing else.
 */
export function launch(
  launcher: Launcher,
  program: string,
  paths: Record<string, string>,
  args: string[],
): ChildProcess {
  const { layout, programs, account, serverLock } = launcher;
  const handOver = account && process.platform === 'linux';
  const handed = handOver ? Object.values(paths).map((path) => openSync(path, 'r')) : [];
  const pathArgs = Object.entries(paths).flatMap(([option, path], index) => [
    option,
    handOver ? `/proc/self/fd/${FIRST_PATH_DESCRIPTOR + index}` : path,
  ]);
  const log = openSync(layout.log, 'a', 0o600);
  try {
    return spawn(`${programs}/${program}`, [...pathArgs, ...args], {
      ...account,
      cwd: '/',
      env: { PATH: '/usr/bin:/bin', LC_ALL: 'C', TZ: 'UTC' },
      detached: true,
      stdio: ['ignore', log, log, serverLock.descriptor, ...handed],
    });
  } finally {
    for (const descriptor of [log, ...handed]) closeSync(descriptor);
  }
}

/**
 * Linux tends to run a woken backend at once on the core that woke it, which stalls Errand's one thread at every query.
 * A batch process gets the same share of CPU, but takes a free core or waits its turn. Failing costs only speed.
 */
export function stopPreempting({ pid }: ChildProcess): void {
  if (process.platform === 'linux') execFile('chrt', ['--batch', '--pid', '0', String(pid)], () => {});
}

/** Says what failed, with PostgreSQL's own last complaint. */
export function failure(layout: Layout, what: string): UserError {
  const complaints = readFileSync(layout.log, 'utf8').matchAll(/(?:FATAL|PANIC|error): +(.+)/g);
  const cause = [...complaints].at(-1)?.[1];
  return new UserError(`${what}${cause ? `: ${cause}` : ''}. See ${layout.log}.`);
}
