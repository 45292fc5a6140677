import type { Models } from './agent/models.ts';
import type { Adapter } from './channel/adapter.ts';
import type { PersonId } from './channel/message.ts';
import type { Pauses } from './channel/pauses.ts';
import type { Feature } from './feature.ts';
import type { Knowledge } from './knowledge/knowledge.ts';
import type { Outbound } from './net/outbound.ts';
import type { Queues } from './queue/queue.ts';
import type { Environment } from './settings/environment.ts';
import type { SettingsStore } from './settings/store.ts';
import type { Counters } from './store/counters.ts';
import type { Database } from './store/database.ts';
import type { Notes } from './store/notes.ts';
import type { Session } from './store/session.ts';
import type { Vault } from './store/vault.ts';
import type { Log } from './support/log.ts';
import type { Toolbox } from './tools/tool.ts';

/** The parts that one process shares among its turns, clicks and commands. */
export interface Core {
  env: Environment;
  log: Log;
  outbound: Outbound;
  /** Where the HTTP role is reached. Unless `isPublic`, that works only on this machine. */
  web: { url: string; isPublic: boolean };
  database: Database;
  session: Session;
  vault: Vault;
  notes: Notes;
  counters: Counters;
  settings: SettingsStore;
  toolbox: Toolbox;
  models: Models;
  knowledge: Knowledge;
  pauses: Pauses;
  features: Feature[];
  /** Every platform that an id may name, connected or not. */
  platforms: string[];
  /** By platform. A shell command has only the terminal's. */
  adapters: ReadonlyMap<string, Adapter>;
  /** Aborts when the process is asked to stop. */
  stopping: AbortSignal;
  /** Absent in a shell command. */
  queues?: Queues;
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
