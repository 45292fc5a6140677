import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '../../support/errors.ts';
import type { Account } from './account.ts';
import { readIfPresent } from './data-dir.ts';
import { findOrInstall, isFinished, type Package, pathFolders, programsDir } from './install.ts';

export const OLDEST_MAJOR = 15;
const MAJOR_TO_INSTALL = 17;

/** Where Debian, Red Hat and Homebrew keep one folder for each major version, off the PATH. */
const VERSIONED_HOMES = [
  ['/usr/lib/postgresql', ''],
  ['/usr', 'pgsql-'],
  ['/opt/homebrew/opt', 'postgresql'],
  ['/usr/local/opt', 'postgresql'],
  ['/home/linuxbrew/.linuxbrew/opt', 'postgresql'],
] as const;

const postgresql = (major: number): Package => ({
  title: `PostgreSQL ${OLDEST_MAJOR} or later`,
  conda: `postgresql=${major}`,
  apt: 'postgresql',
  dnf: 'postgresql-server',
  apk: 'postgresql',
  brew: `postgresql@${major}`,
});

const foldersIn = (parent: string, start: string) =>
  (existsSync(parent) ? readdirSync(parent) : [])
    .filter((name) => name.startsWith(start))
    .map((name) => join(parent, name));

type Installation = { folder: string; major: number };

/** The installations that have this program, of version `oldest` or later, and that this account can run. Newest first. */
function installations(
  program: string,
  oldest: number,
  account?: Account,
): [Installation, ...Installation[]] | undefined {
  const prefixes = [
    ...VERSIONED_HOMES.flatMap(([parent, start]) => foldersIn(parent, start)),
    ...foldersIn(programsDir(), 'postgresql').filter(isFinished),
  ];
  const files = [...pathFolders(), ...prefixes.map((prefix) => join(prefix, 'bin'))]
    .map((folder) => join(folder, program))
    .filter((file) => existsSync(file))
    .map((file) => realpathSync(file));
  const [newest, ...older] = [...new Set(files)]
    .map((file) => {
      const { stdout } = spawnSync(file, ['--version'], { ...account, cwd: '/', env: {}, encoding: 'utf8' });
      return { folder: dirname(file), major: Number(stdout?.match(/\d+/)?.[0]) };
    })
    .filter(({ major }) => major >= oldest)
    .sort((a, b) => b.major - a.major);
  return newest && [newest, ...older];
}

/** The folder of `postgres` and `initdb` for this cluster: its own major version, or the newest for a new one. */
export async function programsFor(clusterDir: string, account: Account, say: (text: string) => void): Promise<string> {
  const needed = Number(readIfPresent(join(clusterDir, 'PG_VERSION')));
  const found = await findOrInstall(
    postgresql(needed || MAJOR_TO_INSTALL),
    () => installations('postgres', OLDEST_MAJOR, account),
    say,
  );
  const match = found.find(({ major }) => !needed || major === needed);
  if (match) return match.folder;
  throw new UserError(
    `The database in ${clusterDir} was made by PostgreSQL ${needed}, but this machine has ${found.map(({ major }) => major).join(' and ')}, so it was left untouched. Install PostgreSQL ${needed}. To move to a newer one after that, use \`errand backup\` and \`errand restore\`.`,
  );
}

/** A `pg_dump` for a server of this major version, private or not. It refuses any server that is newer than itself. */
export async function dumpProgramFor(major: number, say: (text: string) => void): Promise<string> {
  const wanted = { ...postgresql(major), title: `pg_dump ${major} or later`, apt: `postgresql-client-${major}` };
  const [{ folder }] = await findOrInstall(wanted, () => installations('pg_dump', major), say);
  return join(folder, 'pg_dump');
}
