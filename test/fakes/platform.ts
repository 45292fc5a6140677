// What every fake platform offers, so that one suite drives them all as their users would.

/** Alice, Bob and the admin belong to the team's space. The stranger belongs to none that is open. */
export type Who = 'alice' | 'bob' | 'admin' | 'stranger';

/** A message from the bot, as it stands on screen now. */
export interface Post {
  /** All that a reader sees, cards and status lines included, with the platform's escaping undone. */
  text: string;
  buttons: { label: string; url?: string }[];
  files: { name: string; data: Buffer }[];
}

/** What only the person who clicked, typed a command or sent a form gets to see. */
export interface PrivateReply extends Post {
  click(label: string): Promise<PrivateReply>;
  /** The native form that opened. Fields are named by their labels. */
  form?: { title: string; fields: string[]; submit(values: Record<string, string | string[]>): Promise<PrivateReply> };
}

export interface SayOptions {
  /** Whom the message mentions. */
  mention?: 'bot' | Who;
  files?: { name: string; mediaType: string; data: Buffer }[];
  /** Written by another bot. */
  asBot?: boolean;
}

/** One conversation: a thread, a topic or a direct chat. */
export interface Chat {
  /** Its channel, as settings write it. */
  channelId: string;
  /** Resolves once Errand has acknowledged it. As on the real platform, it is delivered again until then. */
  say(
    who: Who,
    text: string,
    options?: SayOptions,
  ): Promise<{ redeliver(): Promise<void>; edit(text: string): Promise<void> }>;
  /** On Slack, a guest joins the channel. Resolves once Errand has been told. */
  addGuest?(): Promise<void>;
  /** The bot's public messages, oldest first, without deleted ones. */
  posts(): Post[];
  /** Every text that was on screen at some time, progress included. */
  everShown(): string[];
  /** Whether a stream, a status or a draft is still open. */
  spinning(): boolean;
  /**
   * Waits for the `nth` button with this label among the posts, and returns a way to press it that still works when
   * the card has since changed. Pressing resolves once Errand has responded.
   */
  button(label: string, nth?: number): Promise<(who: Who) => Promise<PrivateReply>>;
  /** `/errand TEXT`, typed here or as near as the platform allows. */
  command(who: Who, text: string): Promise<PrivateReply>;
  /**
   * Spoils the bot's next new message here, after letting `skip` of them through. `swallow` posts it and never
   * responds, `drop` posts it and breaks the connection, and `error` answers 500 without posting.
   */
  spoilSend(how: { retryAfterSeconds: number } | 'swallow' | 'drop' | 'error', skip?: number): void;
}

export interface Group {
  /** As settings write it. */
  id: string;
  /** Replaces its members. Errand knows by the time that one of them next speaks or clicks. */
  set(...members: Who[]): Promise<void>;
}

export interface FakePlatform {
  name: string;
  /** The variables that point Errand at this fake. */
  env: Record<string, string>;
  /** What `spaces` must list for the team's space to be open. */
  spaces: string[];
  /** As the config file writes them. */
  people: Record<Who, string>;
  /** Tells the fake where Errand's HTTP role listens. */
  pointAt(url: string): void;
  /** A new conversation in the team's space, or in a space that nobody has opened. Each has a channel of its own. */
  thread(where?: 'team' | 'elsewhere'): Chat;
  /** A person's direct chat with the bot; the same one each time. */
  direct(who: Who): Chat;
  /** A new Slack user group or Discord role. Telegram has neither. */
  group?(...members: Who[]): Group;
  /** Requests that the real service would have refused or misread, such as a live ping. Tests expect none. */
  violations: string[];
  close(): Promise<void>;
}
