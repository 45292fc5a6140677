import { existsSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { messageOf, UserError } from '../../support/errors.ts';
import { accountFor } from './account.ts';
import { connect } from './connect.ts';
import { createCluster, SUPERUSER } from './create.ts';
import { keptSecret, type Layout, readIfPresent } from './data-dir.ts';
import { failure, launch, stopPreempting } from './launch.ts';
import { isLocked, type Lock, POLL_MS, tryLock } from './lock.ts';
import { freePort, isFree } from './port.ts';
import { programsFor } from './programs.ts';

const PATIENCE_MS = 120_000;
const WRONG_PASSWORD = '28P01';

const SETTINGS = {
  listen_addresses: '127.0.0.1',
  unix_socket_directories: '',
  max_connections: 300,
  fsync: 'on',
  synchronous_commit: 'on',
  // Bounds what a start after a crash has to replay.
  max_wal_size: '128MB',
  // Statements are small: compiling them, or sharing them out, costs more than running them.
  jit: 'off',
  max_parallel_workers_per_gather: 0,
  random_page_cost: 1.1,
  // The queue's and the conversations' rows are rewritten all the time.
  autovacuum_naptime: '15s',
  // Statements and their details would put what people wrote into the log.
  log_min_error_statement: 'panic',
  log_error_verbosity: 'terse',
  log_checkpoints: 'off',
};

export const urlOf = (layout: Layout): string =>
  `postgresql://${SUPERUSER}:${readIfPresent(layout.password)}@127.0.0.1:${readIfPresent(layout.port)}/postgres?sslmode=disable`;

const serverPid = (layout: Layout) => Number.parseInt(readIfPresent(layout.pidFile) ?? '', 10);

/** A server that someone started by hand holds no lock of ours, but like any other it works in the cluster's folder. */
function isRunByHand(layout: Layout): boolean {
  try {
    return realpathSync(`/proc/${serverPid(layout)}/cwd`) === realpathSync(layout.cluster);
  } catch {
    return false;
  }
}

/**
 * Connects to the server, after creating and starting it if need be. The caller holds the control lock.
 * `mayMove` allows another port when the usual one is taken, and is for when no process has been given the address.
 */
export async function reachServer(layout: Layout, mayMove: boolean, say: (text: string) => void): Promise<pg.Client> {
  if (existsSync(layout.cluster) && !existsSync(layout.password)) {
    throw new UserError(`The database's password file, ${layout.password}, is missing. Put it back from a backup.`);
  }
  let isAlive: (() => boolean) | undefined;
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(POLL_MS)) {
    if (isAlive && !isAlive()) throw failure(layout, 'PostgreSQL could not start');
    const serverLock = isAlive ? undefined : await tryLock(layout.serverLock);
    if (serverLock) isAlive = await start(layout, serverLock, mayMove, say).finally(serverLock.release);
    try {
      return await connect(urlOf(layout));
    } catch (error) {
      // Anything else means that it is still starting, or that what is left of a killed server has yet to exit.
      if ((error as pg.DatabaseError).code === WRONG_PASSWORD) {
        throw new UserError(`PostgreSQL refused the password in ${layout.password}. Put that file back from a backup.`);
      }
      // A server of our own may need longer, to recover a large database.
      if (!isAlive && Date.now() > deadline) {
        throw new UserError(
          `A PostgreSQL process is using ${layout.cluster} but does not answer (${messageOf(error)}). Stop it.`,
        );
      }
    }
  }
}

/** Returns a way to ask whether the new server is still there. */
async function start(layout: Layout, serverLock: Lock, mayMove: boolean, say: (text: string) => void) {
  if (isRunByHand(layout)) {
    throw new UserError(
      `A PostgreSQL that Errand did not start (process ${serverPid(layout)}) is using ${layout.cluster}. Stop it.`,
    );
  }
  const account = accountFor(layout.cluster);
  const launcher = { layout, account, serverLock, programs: await programsFor(layout.cluster, account, say) };
  if (!existsSync(layout.cluster)) {
    say(`Creating Errand's database in ${layout.root}.`);
    keptSecret(layout.password);
    await createCluster(launcher);
  }

  let port = Number(readIfPresent(layout.port));
  if (!port || (mayMove && !(await isFree(port)))) {
    port = await freePort();
    writeFileSync(layout.port, `${port}\n`);
  }

  // No server is left, but PostgreSQL would take a zombie, or a stranger with the old pid, for one.
  rmSync(layout.pidFile, { force: true });
  const settings = Object.entries({ ...SETTINGS, port }).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
  const server = launch(launcher, 'postgres', { '-D': layout.cluster }, settings);
  stopPreempting(server);
  server.unref();
  return () => server.exitCode === null && server.signalCode === null;
}

/** Asks for a fast shutdown, and waits until every process is gone. The caller holds the control lock. */
export async function stopServer(layout: Layout): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  let isAsked = false;
  while (await isLocked(layout.serverLock)) {
    if (Date.now() > deadline) throw failure(layout, 'PostgreSQL did not stop');
    const pid = serverPid(layout);
    try {
      if (pid > 0 && !isAsked) isAsked = process.kill(pid, 'SIGINT');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
    await sleep(POLL_MS);
  }
}
