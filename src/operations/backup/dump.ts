import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import pg from 'pg';
import type { Core } from '../../core.ts';
import { dumpProgramFor } from '../../store/cluster/programs.ts';
import { statement } from '../../store/database.ts';
import { Prisma } from '../../store/generated/client.ts';
import { handled } from '../../support/promises.ts';
import { writeBackup } from './file.ts';

/** Errand's own tables. The queue's hold nothing that must be kept, and a database may have others besides. */
export const TABLES = Object.values(Prisma.ModelName).map((name) => `"${name}"`);

const DESCRIBE = statement<{ major: number; migration: string }>(
  'describe-for-backup',
  `SELECT current_setting('server_version_num')::int / 10000 AS major, max(migration_name) AS migration
   FROM _prisma_migrations WHERE finished_at IS NOT NULL`,
);

const LIBPQ_PARAMETER = /^(host|port|user|options|channel_binding|ssl(mode|cert|key|rootcert))$/;

/** The address without its password, which others could read in a command line, and without what only Node's driver knows. */
function addressForLibpq(databaseUrl: string): string {
  const url = new URL(databaseUrl);
  url.password = '';
  url.search = [...url.searchParams]
    .filter(([name]) => LIBPQ_PARAMETER.test(name))
    .map(([name, value]) => `${name}=${encodeURIComponent(value === 'no-verify' ? 'require' : value)}`)
    .join('&');
  return url.href;
}

async function* dump(program: string, url: string, signal: AbortSignal): AsyncIterable<Buffer> {
  const args = ['--data-only', '--encoding=UTF8', '--no-password', ...TABLES.map((table) => `--table=${table}`)];
  const child = spawn(program, [...args, `--dbname=${addressForLibpq(url)}`], {
    env: { ...process.env, PGPASSWORD: new pg.Client(url).password ?? undefined },
    stdio: ['ignore', 'pipe', 'pipe'],
    signal,
  });
  const ended = handled(Promise.all([once(child, 'close'), text(child.stderr)]));
  yield* child.stdout;
  const [[status], complaint] = await ended;
  if (status !== 0) throw new Error(complaint.trim() || 'pg_dump was interrupted.');
}

/** Writes all data as of one moment, and holds up no turn. */
export async function backUp(
  { database, vault }: Core,
  file: string,
  say: (text: string) => void,
  signal: AbortSignal,
) {
  const [{ major, migration } = { major: 0, migration: '' }] = await database.run(DESCRIBE);
  const program = await dumpProgramFor(major, say);
  const manifest = { takenAt: new Date().toISOString(), migration, keyCheck: vault.seal('errand') };
  await writeBackup(file, manifest, dump(program, database.url, signal));
}
