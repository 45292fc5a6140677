import type { Json } from '../support/json.ts';
import type { FormValues, Option, Reply } from './content.ts';
import type { Attachment, Message, Person, PersonId, Place } from './message.ts';

export type Interaction = { person: Person; place: Place };

export type Click = Interaction & {
  action: string;
  /** The clicked card as `sendCard` would name it, from an adapter whose repeat may leave an earlier copy behind. */
  posted?: string;
};

/** The core, as an adapter sees it. A method rejects only when storage fails; the event must then stay unacknowledged. */
export interface Host {
  /** Resolves once the message is stored, which is when it may be acknowledged. A repeat changes nothing. */
  receive(message: Message): Promise<void>;
  /** A decision is stored by the time this resolves. It is quick when it gives a form, but may otherwise take long. */
  click(click: Click): Promise<Reply>;
  /** `place` is where the form was opened. May take long. */
  submit(submission: Interaction & { action: string; values: FormValues }): Promise<Reply>;
  /** It is quick when it gives a form, but may otherwise take long. */
  command(command: CommandRequest): Promise<Reply>;
  /** The platform's own Stop button. */
  stop(interaction: Interaction): Promise<void>;

  /** The platform deactivated this person. Ends all that they hold in Errand. Safe to repeat. */
  personLeft(person: PersonId): Promise<void>;

  /** For platforms that register commands natively. */
  commands(): CommandSummary[];
  /** Values for an argument that `suggests`, given what has been typed of it. */
  suggest(request: Interaction & { command: string; argument: string; typed: string }): Promise<Option[]>;

  /** This platform's most recently active conversations, newest first, for catching up after downtime. */
  recentConversations(limit: number): Promise<KnownConversation[]>;
  /** All of this platform's direct chats in which something is stored, newest first. It may take a while. */
  directConversations(): Promise<KnownConversation[]>;
  /** A group changed its id. Moves its settings, history and undelivered messages. Safe to repeat. */
  moveChat(from: ChatIdentity, to: ChatIdentity): Promise<void>;
  /** Runs `work` in one process at a time until `signal` aborts. Its own signal also aborts if the turn is lost. */
  exclusively(name: string, signal: AbortSignal, work: (signal: AbortSignal) => Promise<void>): Promise<void>;
  /**
   * Small notes that outlive the process, stored encrypted. Restoring a backup drops those that have a lifetime, and
   * puts its own time, in milliseconds, in `restored-at`.
   */
  notes: {
    get(key: string): Promise<Json | undefined>;
    set(key: string, value: Json | undefined, lifetimeMs?: number): Promise<void>;
  };
}

export type KnownConversation = { place: Place; lastMessageId: string };

export type CommandRequest = Interaction & {
  /** `platform:key`, equal for every delivery of one command. */
  id: string;
  /** What follows `/errand`. */
  text: string;
  /** Arguments that the platform collected natively, by name. */
  args?: Record<string, string>;
  attachment?: Attachment;
};

export type CommandSummary = {
  /** One or two words: `help`, `server add`. A one-word name is never the first word of another. */
  name: string;
  summary: string;
  takesFile: boolean;
  arguments: { name: string; summary: string; required: boolean; choices?: string[]; suggests: boolean }[];
};

/** `id` is both the chat's space and its channel, and its conversations are `id` itself or start with `id:`. */
export type ChatIdentity = { id: string; chat: string };
