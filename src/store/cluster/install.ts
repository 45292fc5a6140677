import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, UserError } from '../../support/errors.ts';
import { isRoot } from './account.ts';
import { defaultDataDir } from './data-dir.ts';
import { withLock } from './lock.ts';

/** A program, and what each source calls its package. */
export interface Package {
  title: string;
  /** Absent if conda-forge has none. */
  conda?: string;
  apt: string;
  dnf: string;
  apk: string;
  brew: string;
}

type Command = [program: string, ...args: string[]];

const FINISHED = '.installed';

export const pathFolders = (): string[] => (process.env.PATH ?? '').split(delimiter).filter(Boolean);

const isOnPath = (program: string) => pathFolders().some((folder) => existsSync(join(folder, program)));

/** Root's programs go where the account that runs the server can read them. */
export const programsDir = (): string => (isRoot() ? '/opt/errand' : join(defaultDataDir(), 'programs'));

/** Whether this folder holds a whole installation from conda-forge, and not an interrupted one. */
export const isFinished = (prefix: string): boolean => existsSync(join(prefix, FINISHED));

export const prefixOf = ({ conda }: { conda: string }): string => join(programsDir(), conda.replace('=', '-'));

async function run([program, ...args]: Command): Promise<void> {
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  await promisify(execFile)(program, args, { env, maxBuffer: Number.POSITIVE_INFINITY });
}

type Source = { name: string; install(): Promise<void> };

function condaForge({ conda }: Package): Source[] {
  const client = ['micromamba', 'mamba', 'conda'].find(isOnPath);
  if (!conda || !client) return [];
  const prefix = prefixOf({ conda });
  const install = async () => {
    rmSync(prefix, { recursive: true, force: true });
    await run([client, 'create', '-qy', '-p', prefix, '--override-channels', '-c', 'conda-forge', conda]);
    writeFileSync(join(prefix, FINISHED), '');
  };
  return [{ name: `${client} from conda-forge into ${prefix}`, install }];
}

/** The ways to install a package that this machine offers, the least intrusive first. */
function sourcesOf(wanted: Package): Source[] {
  const managers: Record<string, string[][]> = isRoot()
    ? {
        'apt-get': [['update'], ['install', '-y', '--no-install-recommends', wanted.apt]],
        dnf: [['install', '-y', wanted.dnf]],
        apk: [['add', wanted.apk]],
      }
    : { brew: [['install', wanted.brew]] };
  const system = Object.entries(managers).map(([name, steps]) => ({
    name,
    async install() {
      for (const args of steps) await run([name, ...args]);
    },
  }));
  return [...condaForge(wanted), ...system.filter(({ name }) => isOnPath(name))];
}

/** What `find` finds, after installing the package if it finds nothing. */
export async function findOrInstall<T>(wanted: Package, find: () => T | undefined, say: (text: string) => void) {
  const present = find();
  if (present) return present;

  mkdirSync(programsDir(), { recursive: true });
  return withLock(join(programsDir(), 'install.lock'), async () => {
    let found = find();
    for (const { name, install } of sourcesOf(wanted)) {
      if (found) break;
      say(`${wanted.title} is not on this machine. Installing it with ${name}.`);
      await install().catch((error) => say(`That failed: ${messageOf(error).trim().split('\n').at(-1)}`));
      found = find();
    }
    if (found) return found;
    const withoutRoot = wanted.conda ? ', or install micromamba so that Errand can fetch it without root' : '';
    throw new UserError(
      `Errand needs ${wanted.title} and could not install it. Install it (for example: sudo apt-get install ${wanted.apt})${withoutRoot}.`,
    );
  });
}
