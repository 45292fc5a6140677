import { once } from 'node:events';
import { chownSync, copyFileSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { flush } from './data-dir.ts';
import { failure, type Launcher, launch } from './launch.ts';

export const SUPERUSER = 'errand';

/** Sorts by bytes, which is quick and survives system upgrades, yet knows the case of every letter. */
const LOCALE = ['--locale=C', `--lc-ctype=${process.platform === 'darwin' ? 'en_US' : 'C'}.UTF-8`, '--encoding=UTF8'];

/** Builds the cluster under another name and then moves it into place, so that half a cluster is never mistaken for one. */
export async function createCluster(launcher: Launcher): Promise<void> {
  const { layout, account } = launcher;
  const draft = `${layout.cluster}.draft`;
  const password = `${layout.password}.draft`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { mode: 0o700 });
  copyFileSync(layout.password, password);
  if (account) for (const path of [draft, password]) chownSync(path, account.uid, account.gid);

  const args = [`--username=${SUPERUSER}`, '--auth=scram-sha-256', '--no-instructions', ...LOCALE];
  const [status] = await once(launch(launcher, 'initdb', { '-D': draft, '--pwfile': password }, args), 'exit');
  rmSync(password);
  if (status !== 0) throw failure(layout, 'PostgreSQL could not create its database');
  renameSync(draft, layout.cluster);
  flush(layout.root);
}
