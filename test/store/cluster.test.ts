import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { isLocked } from '../../src/store/cluster/lock.ts';
import { until } from '../support/errand.ts';
import { query } from '../support/services.ts';

const NOBODY = 65534;
const SCHED_BATCH = 3;
const isRoot = process.getuid?.() === 0;
const users = [];

/** Private to its owner, as `mktemp -d` makes it. */
const privateFolder = () => fs.mkdtempSync(join(tmpdir(), 'errand-cluster-'));
const modeOf = (path) => fs.statSync(path).mode & 0o777;
const serverPid = (dataDir) => Number.parseInt(fs.readFileSync(join(dataDir, 'postgres/postmaster.pid'), 'utf8'), 10);
const isServerUp = (dataDir) => isLocked(join(dataDir, 'server.lock'));

function spawnUser(dataDir, ...args) {
  const child = spawn(process.execPath, ['test/store/cluster-user.mjs', dataDir, ...args], { detached: true });
  const exited = once(child, 'close');
  const user = {
    pid: child.pid,
    stderr: '',
    opened: Promise.race([
      once(child.stdout, 'data').then(([line]) => JSON.parse(line)),
      exited.then(() => ({ refusal: user.stderr })),
    ]),
    end(signal = 'SIGTERM') {
      child.kill(signal);
      return exited;
    },
  };
  child.stderr.on('data', (text) => (user.stderr += text));
  users.push(user);
  return user;
}

async function open(dataDir, ...args) {
  const user = spawnUser(dataDir, ...args);
  const storage = await user.opened;
  expect(storage.refusal).toBeUndefined();
  return Object.assign(user, storage);
}

/** Kills a process and all its descendants. */
function killTree(root) {
  const pids = [root];
  const table = execFileSync('ps', ['-Ao', 'pid=,ppid='], { encoding: 'utf8' }).matchAll(/(\d+) +(\d+)/g);
  const rows = [...table].map(([, pid, parent]) => [Number(pid), Number(parent)]);
  for (const pid of pids) pids.push(...rows.filter(([, parent]) => parent === pid).map(([child]) => child));
  for (const pid of pids) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
}

const endUsers = () => Promise.all(users.splice(0).map((user) => user.end()));
afterEach(endUsers);

describe('a cluster inside a private folder', () => {
  const parent = privateFolder();
  const dataDir = join(parent, 'data');
  const commit = (url, name) => query(url, 'INSERT INTO kept VALUES ($1)', name);
  const committed = (url) => query(url, 'SELECT name FROM kept');
  let first;

  beforeAll(async () => {
    first = await Promise.all([open(dataDir), open(dataDir), open(dataDir)]);
    await query(first[0].url, 'CREATE TABLE kept (name text)');
  });
  afterAll(() => fs.rmSync(parent, { recursive: true }));

  test('processes that start together share one server and one key, and only the last to leave stops it', async () => {
    expect(new Set(first.map(({ url, secretKey }) => url + secretKey)).size).toBe(1);
    await Promise.all([first[0].end(), first[1].end()]);
    expect(await query(first[2].url, 'SELECT 1 AS one')).toEqual([{ one: 1 }]);
    await first[2].end();
    expect(await isServerUp(dataDir)).toBe(false);
  });

  test.runIf(process.platform === 'linux')(
    'its backends are batch processes, which do not preempt Errand',
    async () => {
      const { url } = await open(dataDir);
      const policy = `SELECT split_part(pg_read_file('/proc/self/stat'), ' ', 41)::int AS policy`;
      await until(async () => expect(await query(url, policy)).toEqual([{ policy: SCHED_BATCH }]));
    },
  );

  test('it is durable, UTF-8, on loopback, behind a password, and loosens no folder', async () => {
    const { url, secretKey } = await open(dataDir);
    expect(
      await query(
        url,
        `SELECT current_setting('fsync') AS fsync, current_setting('listen_addresses') AS host, upper('é') AS upper`,
      ),
    ).toEqual([{ fsync: 'on', host: '127.0.0.1', upper: 'É' }]);
    await expect(query(url.replace(/:\w+@/, ':wrong@'), 'SELECT 1')).rejects.toThrow('password authentication failed');
    expect(secretKey).toBe(first[0].secretKey);
    expect([parent, dataDir].map(modeOf)).toEqual([0o700, 0o700]);
    expect(['secret.key', 'postgres.password'].map((name) => modeOf(join(dataDir, name)))).toEqual([0o600, 0o600]);
  });

  test('Ctrl-C in the terminal does not reach the server', async () => {
    const user = await open(dataDir);
    const pid = serverPid(dataDir);
    process.kill(-user.pid, 'SIGINT');
    await expect.poll(() => user.stderr).toContain('draining');
    await commit(user.url, 'while draining');
    expect(serverPid(dataDir)).toBe(pid);
  });

  test('after kill -9 of Node, the next process adopts the server and later stops it', async () => {
    const killed = await open(dataDir);
    const pid = serverPid(dataDir);
    await killed.end('SIGKILL');
    const next = await open(dataDir);
    expect(serverPid(dataDir)).toBe(pid);
    await next.end();
    expect(await isServerUp(dataDir)).toBe(false);
  });

  test('after kill -9 of everything nothing committed is lost, even when the old pid is in use again', async () => {
    const killed = await open(dataDir);
    await commit(killed.url, 'before the crash');
    killTree(killed.pid);
    await killed.end('SIGKILL');
    const stranger = spawn('sleep', ['60'], { cwd: '/', uid: fs.statSync(join(dataDir, 'postgres')).uid });
    onTestFinished(() => void stranger.kill());
    const pidFile = join(dataDir, 'postgres/postmaster.pid');
    fs.writeFileSync(pidFile, fs.readFileSync(pidFile, 'utf8').replace(/\d+/, String(stranger.pid)));

    expect(await committed((await open(dataDir)).url)).toContainEqual({ name: 'before the crash' });
  });

  test('a server that dies under its users comes back at the same address', async () => {
    const [{ url }] = await Promise.all([open(dataDir), open(dataDir)]);
    await commit(url, 'before the server died');
    const pid = serverPid(dataDir);
    process.kill(pid, 'SIGKILL');
    await expect.poll(() => committed(url)).toContainEqual({ name: 'before the server died' });
    expect(serverPid(dataDir)).not.toBe(pid);
  });

  test('it moves to another port when its own was taken while it was down', async () => {
    const { port } = new URL(first[0].url);
    const other = createServer().listen(Number(port), '127.0.0.1');
    onTestFinished(() => void other.close());
    await once(other, 'listening');
    expect(new URL((await open(dataDir)).url).port).not.toBe(port);
  });

  test('data of another major version is refused and left untouched', async () => {
    const cluster = join(dataDir, 'postgres');
    const versionFile = join(cluster, 'PG_VERSION');
    const version = fs.readFileSync(versionFile);
    onTestFinished(() => fs.writeFileSync(versionFile, version));
    fs.writeFileSync(versionFile, '99\n');
    const changeTimes = () =>
      fs.readdirSync(cluster, { recursive: true }).map((name) => [name, fs.statSync(join(cluster, name)).ctimeMs]);
    const before = changeTimes();

    expect((await spawnUser(dataDir).opened).refusal).toMatch(/made by PostgreSQL 99.+left untouched/);
    expect(changeTimes()).toEqual(before);
  });
});

test('an ordinary user whose first start was killed during initdb gets a whole database on the second', async () => {
  const dataDir = privateFolder();
  onTestFinished(() => fs.rmSync(dataDir, { recursive: true }));
  const args = isRoot ? [String(NOBODY)] : [];
  if (isRoot) fs.chownSync(dataDir, NOBODY, NOBODY);

  const killed = spawnUser(dataDir, ...args);
  await vi.waitUntil(() => fs.existsSync(join(dataDir, 'postgres.draft/PG_VERSION')), { timeout: 30_000, interval: 2 });
  killTree(killed.pid);
  await killed.end('SIGKILL');
  expect(fs.existsSync(join(dataDir, 'postgres'))).toBe(false);

  const { url } = await open(dataDir, ...args);
  expect(await query(url, 'SELECT count(*)::int FROM "Conversation"')).toEqual([{ count: 0 }]);
});
