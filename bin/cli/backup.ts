import { existsSync } from 'node:fs';
import type { Platform } from '../../src/channel/adapter.ts';
import { openCore } from '../../src/open-core.ts';
import { backUp } from '../../src/operations/backup/dump.ts';
import { type Manifest, verifyBackup } from '../../src/operations/backup/file.ts';
import { restoreInto } from '../../src/operations/backup/restore.ts';
import type { Environment } from '../../src/settings/environment.ts';
import { connect } from '../../src/store/cluster/connect.ts';
import { clusterDir, readIfPresent, secretKeyFile } from '../../src/store/cluster/data-dir.ts';
import { openStorage } from '../../src/store/storage.ts';
import { createVault, type Vault } from '../../src/store/vault.ts';
import { messageOf, UserError } from '../../src/support/errors.ts';
import { counted } from '../../src/support/text.ts';
import { utcMinute } from '../../src/support/time.ts';
import type { Process } from './process.ts';

export async function backup(surroundings: Process, file: string): Promise<void> {
  const { env, say, stopping } = surroundings;
  // Opening storage would create one, and its empty backup would replace the last good one.
  const cluster = clusterDir(env.ERRAND_DATA_DIR);
  if (!env.DATABASE_URL && !existsSync(cluster)) {
    throw new UserError(
      `There is no database in ${cluster} to back up. Run this as the user, in the folder and with the environment of \`errand start\`.`,
    );
  }
  await backUp(await openCore(surroundings), file, say, stopping);
  const keyPlace = env.ERRAND_SECRET_KEY ? 'ERRAND_SECRET_KEY' : secretKeyFile(env.ERRAND_DATA_DIR);
  console.log(`Wrote ${file}. It holds conversations in the clear, so keep it private.`);
  console.log(`It leaves out the secret key, which a restore needs. Keep a copy of ${keyPlace} somewhere else.`);
}

export async function restore(surroundings: Process, platforms: Platform[], file: string, replace = false) {
  const { env, log, say, cleanup, stopping: signal } = surroundings;
  const { DATABASE_URL: databaseUrl, ERRAND_DATA_DIR: dataDir, ERRAND_SECRET_KEY: secretKey } = env;
  const manifest = await verifyBackup(file);
  const vault = vaultFor(manifest, env);

  const storage = cleanup.add(await openStorage({ databaseUrl, dataDir, secretKey, say, log }));
  const client = await connect(storage.url);
  cleanup.add({ close: () => client.end() });
  const restoring = { file, manifest, replace, vault, signal, platforms: platforms.map(({ name }) => name) };
  const { calls, turns } = await restoreInto(client, restoring).catch((error) => {
    const reason = error instanceof UserError ? error.message : `The restore failed: ${messageOf(error)}.`;
    throw new UserError(`${reason} Nothing was changed.`);
  });
  console.log(`Restored the backup of ${utcMinute(manifest.takenAt)}.`);
  if (turns === 0) return;
  console.log(
    `Stopped ${counted(turns, 'unfinished turn')}. ${counted(calls, 'call')} may have run since the backup; people decide on the cards.`,
  );
}

/** Comes before storage is opened, which would make a new key in a new data directory. */
function vaultFor({ keyCheck }: Manifest, env: Environment): Vault {
  const keyFile = env.DATABASE_URL ? undefined : secretKeyFile(env.ERRAND_DATA_DIR);
  try {
    const vault = createVault(env.ERRAND_SECRET_KEY ?? (keyFile && readIfPresent(keyFile)) ?? '');
    vault.open(keyCheck);
    return vault;
  } catch {
    const otherwise = keyFile ? `, or leave that unset and put the key in ${keyFile}` : '';
    throw new UserError(
      `This backup needs the secret key that it was made with. Set ERRAND_SECRET_KEY to it${otherwise}. Nothing was changed.`,
    );
  }
}
