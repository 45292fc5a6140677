import type { Models } from './agent/models.ts';
import type { Adapter } from './channel/adapter.ts';
import type { PersonId } from './channel/message.ts';
import type { Pauses } from './channel/pauses.ts';
import type { SettingsStore } from './settings/store.ts';
import type { Database } from './store/database.ts';
import type { Notes } from './store/notes.ts';
import type { Session } from './store/session.ts';
import type { Vault } from './store/vault.ts';
import type { Log } from './support/log.ts';
import type { Toolbox } from './tools/tool.ts';

/** The parts that one process shares among its turns, clicks and commands. */
export interface Core {
  log: Log;
  database: Database;
  session: Session;
  vault: Vault;
  notes: Notes;
  settings: SettingsStore;
  toolbox: Toolbox;
  models: Models;
  pauses: Pauses;
  /** By platform. */
  adapters: ReadonlyMap<string, Adapter>;
  /** Asks a worker to attend to a conversation. Only a hint: the sweep finds it if this is lost. */
  wake(conversation: string): void;
  /** The person at this process's terminal, who holds the database's keys and so is an admin. */
  operator?: PersonId;
  /** The bot that the operator chose to talk to. */
  chosenBot?: string;
}

export function adapterFor({ adapters }: Pick<Core, 'adapters'>, platform: string): Adapter {
  const adapter = adapters.get(platform);
  if (!adapter) throw new Error(`This process is not connected to ${platform}`);
  return adapter;
}
