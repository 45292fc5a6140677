import type { FileContent } from '../channel/content.ts';
import type { PersonId } from '../channel/message.ts';
import type { BotSettings, ServerSettings, Settings, ToolSettings } from '../settings/schema.ts';
import { UserError } from '../support/errors.ts';
import type { Json, JsonObject } from '../support/json.ts';
import type { NamedServer } from './server.ts';

/** A tool as one bot has it, whatever protocol is behind it. */
export interface Tool {
  /** `server/name`. */
  id: string;
  /** What the model is told, in a form that every provider accepts. The description includes the admin's guidance. */
  offer: { name: string; description: string; inputSchema: JsonObject };
  /** `server/*` overlaid with `server/name`. */
  settings: ToolSettings;
  /** Changes with the server's address and its present definition of the tool. An approval holds only while it stands. */
  fingerprint: string;
  /** The tool changed, or appeared under `server/*`, and no admin has accepted that yet. It asks on every call. */
  unreviewed: boolean;
  /** Whose account a call uses, when the server has accounts. */
  account?: 'shared' | 'personal';
  /** Maps the model's arguments back to the server's own schema and checks them against it. */
  check(input: JsonObject): { args: JsonObject } | { problem: string };
  /** Never throws, and never sends a call twice unless the server surely refused the first or it is read-only. */
  call(args: JsonObject, context: CallContext): Promise<Outcome>;
}

export interface CallContext {
  /** The call's id in the ledger. */
  id: string;
  /** The account that stands for all of the requester's linked ones. */
  requester: PersonId;
  /** Aborts on Stop. The tool applies its own time-out. */
  signal: AbortSignal;
  /** Updates the call's status line. */
  onProgress(detail: string): void;
  /** Set when the call is made again after it waited: what it needed, and what `meetNeed` was given. */
  resumed?: { need: Need; answer: Json };
  /**
   * Puts a need to the requester while the call stays open, for a server that asks in the middle of one. This holds the
   * conversation, so prefer the `waiting` outcome. Undefined if they cancel, or when `signal` aborts.
   */
  ask(need: Need, signal: AbortSignal): Promise<Json | undefined>;
}

/** Something that only the requester can give, such as a sign-in. The call's card gets a button for it, beside Cancel. */
export type Need = {
  /** For the card, which others can see, so it holds no link. */
  note: string;
  label: string;
  /** The action behind the button. Its handler passes its parameters to `callInNeed`, and ends with `meetNeed`. */
  verb: string;
  /** Whatever that handler and the resumed call must know. It is stored as it is, so it holds no secret. */
  detail: Json;
};

export type Outcome =
  /** `text` is within the size cap and holds no base64; images and other binary content are in `files`. */
  | { status: 'succeeded'; text: string; files?: FileContent[] }
  /** The tool said that it failed, or the call surely never reached it. */
  | { status: 'failed'; text: string }
  /** Nothing was changed yet. The call is made again, with no new approval, once the need is met. A hand-off has none. */
  | { status: 'waiting'; need: Need | null }
  /** The call went out and no result came back, so it may have run. `text` says what happened. */
  | { status: 'unknown'; text: string };

export type BotTools = {
  /** In a stable order, so that the start of the prompt stays the same. */
  tools: Tool[];
  /** Servers that the bot should have tools from and has none, each with the reason. */
  missing: { server: string; reason: string }[];
};

export type Protocol = NonNullable<ServerSettings['protocol']>;

export type ToolSummary = {
  name: string;
  description: string;
  /** The server's own annotations, such as `readOnlyHint`: a suggestion to the admin, never a permission. */
  hints: JsonObject;
  /** Why the tool cannot be offered to a model. */
  setAside?: string;
};

export type ServerCatalogue = {
  protocol?: Protocol;
  /** Why the last listing failed. The tools are then those of the last one that worked. */
  problem?: string;
  /** As the server last listed them. */
  tools: (ToolSummary & { state: 'pinned' | 'changed' | 'new'; fingerprint: string })[];
};

export type ToolChange = {
  /** `server/name`. */
  id: string;
  state: 'changed' | 'new';
  fingerprint: string;
  /** Lines that start with `-`, `+` or a space. This is the server's text, so show it as code. */
  difference: string;
};

export interface Toolbox {
  /** Called for every turn. It asks no server, and gives the same object until the settings or the catalogue change. */
  toolsOf(bot: BotSettings, settings: Settings): Promise<BotTools>;
  /**
   * Lists each server's tools into the catalogue and returns a sentence for each one that failed. Called at start and
   * when settings change; each server has a deadline. The toolbox keeps the catalogue fresh from then on.
   */
  refresh(settings: Settings): Promise<string[]>;
  /** What is stored about a server. Throws a `UserError` when the settings have no such server. */
  catalogueOf(server: string, settings: Settings): Promise<ServerCatalogue>;
  /** Lists a server's tools and stores nothing. Throws a `UserError` that says what to do, such as `SignInNeeded`. */
  test(server: ServerSettings): Promise<{ protocol: Protocol; tools: ToolSummary[] }>;
  /** Lists a server's tools into the catalogue with an owner's account. Throws a `UserError`. */
  listFor(named: NamedServer, owner: string): Promise<void>;
  /** The `WWW-Authenticate` header, if any, with which a server turns an anonymous listing away. */
  challengesOf(server: ServerSettings): Promise<string[]>;
  /** What waits for an admin in the tool `server/name`, if anything does. */
  changeOf(id: string, settings: Settings): Promise<ToolChange | undefined>;
  /** Pins the tool's present definition. False when that is no longer the one with this fingerprint. */
  accept(id: string, fingerprint: string, settings: Settings): Promise<boolean>;
  /**
   * Of all the processes that set a listener, one calls it for each change of a tool that a bot has. It is called
   * again only if it throws, or if the process dies before that call is recorded.
   */
  onChange(listener: (change: ToolChange) => Promise<void>): void;
  close(): Promise<void>;
}

/** The server lists its tools only to someone who has signed in or given their own key. */
export class SignInNeeded extends UserError {}
