import type { BuiltIn } from './agent/built-in.ts';
import type { PersonId } from './channel/message.ts';
import type { Action } from './commands/action.ts';
import type { Command } from './commands/command.ts';
import type { Core } from './core.ts';
import type { App } from './http/app.ts';

/** What one area of Errand adds to the product. Every command loads all of these, so heavy code is imported when used. */
export interface Feature {
  commands?: Command[];
  /** By the verb that starts a button's or a form's action. */
  actions?: Record<string, Action>;
  /** Tools that Errand runs itself. */
  builtIns?: BuiltIn[];
  /** Adds its pages and endpoints, in the HTTP role. */
  routes?(app: App, core: Core): void | Promise<void>;
  /** Its background work in the workers role, until `signal` aborts. It outlasts a database outage. */
  work?(core: Core, signal: AbortSignal): Promise<void>;
  /** Called by the process that has just applied a config file, since only that one can read the file's local paths. */
  fileApplied?(core: Core): Promise<void>;
  /** Ends what these accounts of one person hold here. Returns a line of the receipt for each kind. Safe to repeat. */
  removePerson?(core: Core, accounts: PersonId[]): Promise<string[]>;
}
