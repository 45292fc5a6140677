import { createModels } from './agent/models.ts';
import type { Adapter } from './channel/adapter.ts';
import { openPauses } from './channel/pauses.ts';
import type { Core } from './core.ts';
import type { Outbound } from './net/outbound.ts';
import type { Environment } from './settings/environment.ts';
import { openSettings } from './settings/store.ts';
import { openDatabase } from './store/database.ts';
import { createNotes } from './store/notes.ts';
import { openSession } from './store/session.ts';
import { openStorage } from './store/storage.ts';
import { createVault } from './store/vault.ts';
import type { Cleanup } from './support/cleanup.ts';
import type { Log } from './support/log.ts';
import { createToolbox } from './tools/toolbox.ts';

export type Surroundings = {
  env: Environment;
  log: Log;
  outbound: Outbound;
  cleanup: Cleanup;
  /** Tells the operator what is taking time. */
  say(text: string): void;
};

/** Opens storage and what stands on it. The caller adds its adapters and says how workers are woken. */
export async function openCore({ env, log, outbound, cleanup, say }: Surroundings): Promise<Core> {
  const { DATABASE_URL: databaseUrl, ERRAND_DATA_DIR: dataDir, ERRAND_SECRET_KEY: secretKey } = env;
  const storage = cleanup.add(await openStorage({ databaseUrl, dataDir, secretKey, say, log }));
  const database = cleanup.add(openDatabase(storage.url, log));
  const session = cleanup.add(await openSession(storage.url, log));
  const vault = createVault(storage.secretKey);
  const settings = await openSettings(database, vault, session);

  return {
    log,
    database,
    session,
    vault,
    settings,
    notes: createNotes(database, vault),
    pauses: await openPauses(database, session),
    toolbox: cleanup.add(createToolbox({ database, signals: session, fetch: outbound.guarded, log })),
    models: createModels(env, outbound.trusted),
    adapters: new Map<string, Adapter>(),
    wake() {},
  };
}
