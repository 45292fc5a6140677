import { createModels } from './agent/models.ts';
import type { Adapter } from './channel/adapter.ts';
import { openPauses } from './channel/pauses.ts';
import type { Core } from './core.ts';
import { FEATURES } from './features.ts';
import { openKnowledge } from './knowledge/open.ts';
import type { Outbound } from './net/outbound.ts';
import type { Environment } from './settings/environment.ts';
import { openSettings } from './settings/store.ts';
import { createCounters } from './store/counters.ts';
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
  platforms: Core['platforms'];
  /** Aborts when the process is asked to stop. */
  stopping: AbortSignal;
  /** Tells the operator what is taking time. */
  say(text: string): void;
};

/** Opens storage and what stands on it. The caller adds its adapters and says how workers are woken. */
export async function openCore(surroundings: Surroundings): Promise<Core> {
  const { env, log, outbound, cleanup, platforms, say, stopping } = surroundings;
  const { DATABASE_URL: databaseUrl, ERRAND_DATA_DIR: dataDir, ERRAND_SECRET_KEY: secretKey } = env;
  const storage = cleanup.add(await openStorage({ databaseUrl, dataDir, secretKey, say, log }));
  const database = cleanup.add(openDatabase(storage.url, log));
  const session = cleanup.add(await openSession(storage.url, log));
  outbound.tieTo(session.presence);
  const vault = createVault(storage.secretKey);
  const settings = await openSettings(database, vault, session, platforms);

  const notes = createNotes(database, vault);
  const web = { url: env.ERRAND_PUBLIC_URL ?? localUrl(env), isPublic: env.ERRAND_PUBLIC_URL !== undefined };
  const parts = { env, log, outbound, web, database, session, vault, notes, settings };

  return {
    ...parts,
    platforms,
    stopping,
    counters: createCounters(database),
    pauses: await openPauses(database, session),
    toolbox: cleanup.add(createToolbox({ ...parts, signals: session, fetch: outbound.guarded })),
    models: createModels(env, outbound),
    knowledge: cleanup.add(openKnowledge(parts)),
    features: FEATURES,
    adapters: new Map<string, Adapter>(),
    wake() {},
  };
}

const localUrl = ({ HOST, PORT }: Environment) =>
  `http://${HOST === '0.0.0.0' || HOST.includes(':') ? 'localhost' : HOST}:${PORT}`;
