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

/** The installations that this account can run, newest first. */
function installations(account: Account): { folder: string; major: number }[] | undefined {
  const prefixes = [
    ...VERSIONED_HOMES.flatMap(([parent, start]) => foldersIn(parent, start)),
    ...foldersIn(programsDir(), 'postgresql').filter(isFinished),
  ];
  const servers = [...pathFolders(), ...prefixes.map((prefix) => join(prefix, 'bin'))]
    .map((folder) => join(folder, 'postgres'))
    .filter((server) => existsSync(server))
    .map((server) => realpathSync(server));
  const usable = [...new Set(servers)]
    .map((server) => {
      const { stdout } = spawnSync(server, ['--version'], { ...account, cwd: '/', env: {}, encoding: 'utf8' });
      return { folder: dirname(server), major: Number(stdout?.match(/\d+/)?.[0]) };
    })
    .filter(({ major }) => major >= OLDEST_MAJOR)
    .sort((a, b) => b.major - a.major);
  return usable.length > 0 ? usable : undefined;
}

/** The folder of `postgres`, `initdb` and `pg_dump` for this cluster: its own major version, or the newest for a new one. */
export async function programsFor(clusterDir: string, account: Account, say: (text: string) => void): Promise<string> {
  const needed = Number(readIfPresent(join(clusterDir, 'PG_VERSION')));
  const found = await findOrInstall(postgresql(needed || MAJOR_TO_INSTALL), () => installations(account), say);
  const match = found.find(({ major }) => !needed || major === needed);
  if (match) return match.folder;
  throw new UserError(
    `The database in ${clusterDir} was made by PostgreSQL ${needed}, but this machine has ${found.map(({ major }) => major).join(' and ')}, so it was left untouched. Install PostgreSQL ${needed}, or convert it with pg_upgrade.`,
  );
}
