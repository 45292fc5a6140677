import type { Json } from '../support/json.ts';
import type { Log } from '../support/log.ts';
import type { Answer, Card, FileContent, Form } from './content.ts';
import type { Host } from './host.ts';
import type { Address, Attachment, Message, PersonId, Place, Quote, SpaceId } from './message.ts';

/** A platform before its library is loaded. Only the entry point knows which ones exist. */
export interface Platform {
  name: string;
  isConfigured(env: NodeJS.ProcessEnv): boolean;
  /** Loads the library and checks the token, but receives nothing yet. A bad setting throws a `UserError`. */
  connect(env: NodeJS.ProcessEnv, services: AdapterServices): Promise<Adapter>;
  /** Walks a newcomer through making the app, checks each token, and returns the variables for `.env`. */
  setUp(guide: SetupGuide, env: NodeJS.ProcessEnv, services: AdapterServices): Promise<Record<string, string>>;
  /**
   * For `errand doctor`: checks each token and what it may do, and receives nothing. Says whose token it is, and then
   * any advice. A `UserError` says what is wrong and how to mend it.
   */
  check?(env: NodeJS.ProcessEnv, services: AdapterServices): Promise<string[]>;
}

export interface AdapterServices {
  log: Log;
  /** Cheaper than the global `fetch`. For the platform's own addresses, which it does not check. */
  fetch: typeof fetch;
  /** `ERRAND_PUBLIC_URL`, when it is set. */
  publicUrl?: string;
}

export interface SetupGuide {
  say(text: string): void;
  /** Asks without echoing until `check` passes. `check` throws a `UserError` that says what is wrong. */
  askSecret(question: string, check: (answer: string) => Promise<void>): Promise<string>;
}

/**
 * One platform, in one process. Any worker may send while another process receives, so an adapter keeps nothing in
 * memory but caches. Sending methods make one attempt and throw the errors of `send-error.ts`.
 *
 * `Part` is one native message's worth of an answer. `Shown` is the adapter's note of the progress on screen.
 */
export interface Adapter<Part = unknown, Shown extends Json = Json> {
  platform: string;
  /** A space that is a team space without being listed, because the token itself belongs to it. */
  homeSpace?: SpaceId;

  /** Receives over a socket or by polling, in the adapters role. Resolves once it is connected. */
  listen?(host: Host): Promise<{ close(): Promise<void> }>;
  /** Receives over HTTP, in the HTTP role. */
  webhook?: { path: string; handle(request: WebhookRequest, host: Host): Promise<WebhookResponse> };

  /**
   * Who this is and whether they fully belong to `space`; guests and outsiders do not. `seenThere` says that they just
   * acted in it. Called for every turn, so look-ups are cached briefly. Throws if the platform cannot say.
   */
  lookUp(person: PersonId, space: SpaceId, seenThere: boolean): Promise<{ member: boolean; name?: string }>;

  /** Splits an answer into messages, at least one. The same answer always gives the same parts. */
  render(answer: Answer): Part[];
  /** Sends one part. With `replaces`, the progress on screen turns into this part and nothing is left spinning. */
  send(to: Address, part: Part, attempt: Attempt & { replaces?: OnScreen<Shown> }): Promise<void>;
  /** Returns what `editCard` needs to find the message again. */
  sendCard(to: Address, card: Card, attempt: Attempt): Promise<string>;
  editCard(to: Address, posted: string, card: Card): Promise<void>;
  sendFile(to: Address, file: FileContent, attempt: Attempt): Promise<void>;
  /** The address of a person's direct messages with the bot. */
  directAddress(person: PersonId): Promise<Address>;

  /** The address of a channel that settings name, such as `slack:C0FINANCE`. */
  channelAddress?(channel: string): Promise<Address>;
  /** Which of `groups`, such as `slack:group:S01` or `discord:role:9`, the person is in. `spaces` are the open ones. */
  groupsOf?(person: PersonId, groups: string[], spaces: SpaceId[]): Promise<string[]>;
  /** Deletes all but the first post with this key, after a send during which its worker lost the lease. */
  removeRepeats?(to: Address, key: string): Promise<void>;
  /** Whether guests or people from other companies can read the channel. Called for every turn, so it is cached briefly. */
  hasOutsiders?(place: Place): Promise<boolean>;
  /** Whether the channel is private and the person is not in it. Asked before each run of their schedule there. */
  isShutOut?(person: PersonId, place: Place): Promise<boolean>;
  /** The person's time zone, such as `Europe/Berlin`, where the platform knows it. */
  timeZoneOf?(person: PersonId): Promise<string | undefined>;

  progress?: ProgressDisplay<Shown>;
  /** Whether the platform has a native way to ask this. Otherwise the core links to a web form. */
  canShow?(form: Form): boolean;
  /** What was said in the thread before `message`, oldest first, bots' alerts included. */
  readThread?(message: Pick<Message, 'id' | 'place'>): Promise<{ quotes: Quote[]; complete: boolean }>;
  /** Throws a `UserError` when the file is larger than `maxBytes` or cannot be had. */
  download?(attachment: Attachment, maxBytes: number): Promise<Uint8Array>;
}

export type Attempt = {
  /** The same for every attempt at one message, and unique to it: at most 25 letters, digits and dashes. */
  key: string;
  /**
   * Earlier attempts that may have arrived. Above zero, find that post rather than repeat it, or mark the repeat.
   * Above one, an adapter that cannot find it may throw `RepeatsSpent`.
   */
  doubts: number;
};

export type OnScreen<Shown> = {
  shown: Shown;
  /** A crash or a failed update came after this note, so the screen may hold more than it says. Overwrite it whole. */
  stale: boolean;
};

/** Best effort: the core paces updates, keeps one in flight, and drops those that fail. */
export interface ProgressDisplay<Shown extends Json = Json> {
  /** The shortest time between two updates. */
  intervalMs(to: Address): number;
  /** How often an unchanged display must be shown again, where it fades by itself. */
  refreshMs?(to: Address): number;
  /**
   * Shows the answer so far, which may be empty. Its text usually extends the last one, but starts over when the model
   * does. `key` is the same for all updates of one display. Call `remember` as soon as something is on screen that
   * would outlive a crash; the core stores that note, while the returned one is only handed to the next call.
   */
  show(to: Address, soFar: Answer, display: Display<Shown>): Promise<Shown>;
  /** Ends a display that no answer will replace. Safe to repeat. */
  clear(to: Address, onScreen: OnScreen<Shown>): Promise<void>;
}

export type Display<Shown> = {
  key: string;
  onScreen?: OnScreen<Shown>;
  /** Ends with `checkLease`. A message that `isNew` is cleared again if another worker has the turn by now. */
  remember(shown: Shown, options?: { isNew: boolean }): Promise<void>;
  /** Throws once another worker may have made the message an answer. Call it between any wait and a write. */
  checkLease(): void;
};

export type WebhookRequest = { header(name: string): string | undefined; body: string };
export type WebhookResponse = { status: number; json?: Json };
