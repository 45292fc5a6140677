import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { UserError } from '../../support/errors.ts';

/** Whom PostgreSQL's programs run as. Undefined means the current user. */
export type Account = { uid: number; gid: number } | undefined;

export const isRoot = (): boolean => process.getuid?.() === 0;

const idOf = (flag: string, user: string) =>
  Number.parseInt(spawnSync('/usr/bin/id', [flag, user], { encoding: 'utf8' }).stdout, 10);

/** PostgreSQL refuses to run as root, so root runs it as the cluster's owner, or for a new one as a spare account. */
export function accountFor(clusterDir: string): Account {
  if (!isRoot()) return undefined;
  const owner = statSync(clusterDir, { throwIfNoEntry: false });
  if (owner?.uid === 0) {
    throw new UserError(`PostgreSQL will not use files that root owns. Run: chown -R nobody ${clusterDir}`);
  }
  if (owner) return { uid: owner.uid, gid: owner.gid };
  for (const user of ['postgres', 'nobody']) {
    const uid = idOf('-u', user);
    if (uid) return { uid, gid: idOf('-g', user) };
  }
  throw new UserError('PostgreSQL will not run as root. Add a user named postgres, or run Errand as an ordinary user.');
}
