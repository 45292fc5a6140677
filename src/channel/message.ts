// What arrives from a platform, in neutral terms. Only the adapter that made an id may take it apart.

/** `platform:id`, as the config file writes it: `slack:U0ADMIN`. */
export type PersonId = string;

/** A workspace, guild or group, as the config file writes it: `discord:900100`. */
export type SpaceId = string;

export type Person = { id: PersonId /** When the event carries it. */; name?: string };

/** Where something is sent. It is stored, so it must work from any process and after a restart. */
export type Address = {
  platform: string;
  chat: string;
  thread?: string;
  /** The message being answered, where a platform shows replies. */
  message?: string;
  /** The person being answered. */
  person?: PersonId;
};

/** Where someone spoke, clicked or typed a command. */
export type Place = {
  /** `platform:key`. Messages with the same one share a history, and are answered one at a time. */
  conversation: string;
  /** Absent in a direct message. */
  space?: SpaceId;
  /** The channel or group, as settings name it: `slack:C0SUPPORT`. A thread has its parent's. */
  channel: string;
  replyTo: Address;
  /** Nobody can press a button here, so cards go to people's direct messages. */
  remote?: boolean;
};

export type Attachment = {
  name: string;
  mediaType?: string;
  bytes?: number;
  /** What `Adapter.download` needs. It is stored, so it holds no secret and does not expire. */
  ref: string;
};

/** Something said outside Errand's own record, such as an alert at the top of a thread. */
export type Quote = { author: string; text: string; attachments?: Attachment[] };

/** A new message from a person. Adapters drop edits, link previews, bots and anonymous senders. */
export type Message = {
  /** `platform:key`, equal for every delivery of one message. */
  id: string;
  sender: Person;
  place: Place;
  /** Plain text or Markdown, without the bot's own mention. */
  text: string;
  /**
   * `bot` for a mention, a reply to the bot or a direct message; `others` when it mentions or replies to someone else;
   * otherwise `unclear`, which the core answers only as a follow-up.
   */
  addressedTo: 'bot' | 'others' | 'unclear';
  attachments?: Attachment[];
  /** The message that this one replies to. */
  quote?: Quote;
  /** The thread was there before this message, so `Adapter.readThread` may have more to tell. */
  inExistingThread?: boolean;
  /** The platform may have cut a long paste or an album here, so the core waits briefly for the rest. */
  mayContinue?: boolean;
};

export const platformOf = (id: string): string => id.slice(0, id.indexOf(':'));
