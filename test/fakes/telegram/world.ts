// The state that the Bot API and the people in the chats share.
import type { Chat, Who } from '../platform.ts';
import type { Key } from './content.ts';
import { Updates } from './updates.ts';

export interface Options {
  /** Sets TELEGRAM_WEBHOOK_SECRET. The test supplies ERRAND_PUBLIC_URL. */
  webhook?: boolean;
  privacyMode?: boolean;
  botIsAdmin?: boolean;
  /** A Bot API server from before drafts and ephemeral messages. */
  oldServer?: boolean;
  /** A group takes 20 messages and 20 edits a minute unless this is false. */
  floodLimits?: boolean;
  /** How many groups the team has. Once each has a conversation, further ones are topics in them. */
  groups?: number;
}

export const BOT = { id: 7_000_001, is_bot: true, first_name: 'Errand', username: 'errand_test_bot' };
export const OTHER_BOT = { id: 7_000_002, is_bot: true, first_name: 'Alerts', username: 'alerts_bot' };

const user = (id: number, name: string) => ({
  id,
  is_bot: false,
  first_name: name,
  username: `${name}_t`.toLowerCase(),
});
export const USERS = {
  admin: user(1001, 'Admin'),
  alice: user(1002, 'Alice'),
  bob: user(1003, 'Bob'),
  stranger: user(1004, 'Stranger'),
} satisfies Record<Who, object>;

/** A group or a private chat. */
export type Room = {
  chat: { id: number; type: string; title?: string; first_name?: string; is_forum?: boolean };
  members: Set<number>;
  /** False for a private chat until its person has written to the bot. */
  open: boolean;
  movedTo?: number;
  lastMessageId: number;
  screens: Map<number | undefined, Screen>;
  recent: { sends: number[]; edits: number[] };
};

/** One topic of a room, or all of a room that has none. */
export type Screen = {
  room: Room;
  topic?: number;
  sent: Sent[];
  everShown: string[];
  draft?: { id: number; canStop: boolean; until: number };
  typingUntil: number;
  /** A message that forces a reply is posted, but the bot gets no response. */
  withholdsPrompts?: boolean;
  spoilers: { how: Parameters<Chat['spoilSend']>[0]; skip: number; matching?: RegExp }[];
};

/** A message from the bot. */
export type Sent = {
  screen: Screen;
  /** As the Bot API describes it. */
  native: { message_id: number; ephemeral_message_id?: number };
  text: string;
  keys: Key[];
  file?: { name: string; data: Buffer; isPhoto: boolean };
  replyTo?: number;
  /** The placeholder, when it forces a reply. */
  asks?: string;
  isPrivateReply?: boolean;
  deleted?: boolean;
};

/** A click, command or answer that waits for the bot's response. */
export type Exchange = {
  userId: number;
  screen: Screen;
  at: number;
  queryId?: string;
  messageId?: number;
  ephemeralId?: number;
  replies: Sent[];
  alert?: string;
  ended?: boolean;
  end(): void;
};

export class World {
  readonly options: Options;
  readonly updates = new Updates();
  readonly rooms = new Map<number, Room>();
  readonly files = new Map<string, Buffer>();
  readonly exchanges: Exchange[] = [];
  readonly violations: string[] = [];
  readonly menus = new Map<string, { command: string; is_ephemeral?: boolean }[]>();
  private lastId = 0;

  constructor(options: Options) {
    this.options = options;
  }

  newId = () => ++this.lastId;

  addRoom(chat: Room['chat'], members: number[]): Room {
    const room = {
      chat,
      members: new Set(members),
      open: chat.type !== 'private',
      lastMessageId: 0,
      screens: new Map(),
      recent: { sends: [], edits: [] },
    };
    this.rooms.set(chat.id, room);
    this.addScreen(room);
    return room;
  }

  addScreen(room: Room, topic?: number): Screen {
    const screen = { room, topic, sent: [], everShown: [], typingUntil: 0, spoilers: [] };
    room.screens.set(topic, screen);
    return screen;
  }

  /** The fields that every new message on `screen` has. */
  newMessage({ room, topic }: Screen, from: object, isEphemeral = false) {
    return {
      message_id: isEphemeral ? 0 : ++room.lastMessageId,
      ephemeral_message_id: isEphemeral ? this.newId() : undefined,
      date: Math.floor(Date.now() / 1000),
      chat: room.chat,
      from,
      ...(topic && { message_thread_id: topic, is_topic_message: true }),
    };
  }
}
