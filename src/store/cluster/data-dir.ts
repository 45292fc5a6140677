import { randomBytes, randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { UserError } from '../../support/errors.ts';
import { isRoot } from './account.ts';

export const defaultDataDir = (): string =>
  isRoot() ? '/var/lib/errand' : join(process.env.XDG_DATA_HOME || join(homedir(), '.local/share'), 'errand');

export const clusterDir = (dataDir = defaultDataDir()): string => resolve(dataDir, 'postgres');

export type Layout = ReturnType<typeof openDataDir>;

/** Creates the directory if need be, and names what is in it. */
export function openDataDir(dataDir: string) {
  const root = resolve(dataDir);
  try {
    fs.mkdirSync(root, { recursive: true, mode: 0o700 });
    fs.accessSync(root, fs.constants.W_OK);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new UserError(
      `Cannot write to the data directory ${root} (${code}). Set ERRAND_DATA_DIR to a folder of yours.`,
    );
  }
  return {
    root,
    cluster: clusterDir(root),
    pidFile: join(root, 'postgres/postmaster.pid'),
    log: join(root, 'postgres.log'),
    password: join(root, 'postgres.password'),
    port: join(root, 'postgres.port'),
    /** Held by whoever is joining, starting, stopping or leaving the cluster. */
    controlLock: join(root, 'control.lock'),
    /** Shared by the Errand processes that use the cluster. */
    usersLock: join(root, 'users.lock'),
    /** Inherited by every process of PostgreSQL, so it is free exactly when none is left. */
    serverLock: join(root, 'server.lock'),
  };
}

export function readIfPresent(file: string): string | undefined {
  try {
    return fs.readFileSync(file, 'utf8').trim();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  }
}

/** Makes a file's content, or a folder's list of names, outlast a power cut. */
export function flush(path: string): void {
  const descriptor = fs.openSync(path, 'r');
  fs.fsyncSync(descriptor);
  fs.closeSync(descriptor);
}

/** The secret in a file, made on first use. It appears whole or not at all, and racing processes get the same one. */
export function keptSecret(file: string): string {
  if (!fs.existsSync(file)) {
    const draft = `${file}.${randomUUID()}`;
    fs.writeFileSync(draft, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600 });
    try {
      flush(draft);
      fs.linkSync(draft, file);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    } finally {
      fs.rmSync(draft);
    }
    flush(dirname(file));
  }
  return fs.readFileSync(file, 'utf8').trim();
}

export const secretKeyFile = (dataDir = defaultDataDir()): string => resolve(dataDir, 'secret.key');

export const keptSecretKey = (dataDir: string): string => keptSecret(secretKeyFile(dataDir));
