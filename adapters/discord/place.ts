// An address takes one of three shapes:
//   { chat, thread: chat }      a thread, a forum post or a direct chat, which is a conversation by itself
//   { chat, thread: message }   the thread that the first send starts from that message, and that takes its id
//   { chat }                    the open channel, as a reply when there is a message
import { type APIMessage, type APIUser, ChannelType } from 'discord.js';
import type { Host } from '../../src/channel/host.ts';
import type { Address, Person, Place } from '../../src/channel/message.ts';

export const toId = (snowflake: string): string => `discord:${snowflake}`;
export const toSnowflake = (id: string): string => id.slice('discord:'.length);

/** Snowflakes grow with time. */
export const compareSnowflakes = (a: string, b: string): number => Number(BigInt(a) - BigInt(b));

export const nameOf = (user: APIUser, nick?: string | null): string => nick ?? user.global_name ?? user.username;
export const toPerson = (user: APIUser, nick?: string | null): Person => ({
  id: toId(user.id),
  name: nameOf(user, nick),
});

/** A channel. It has no guild if it is a direct chat, and a parent only if it is a thread. */
export type Room = { id: string; guild?: string; parent?: string };

const THREADS = [ChannelType.PublicThread, ChannelType.PrivateThread, ChannelType.AnnouncementThread];

export const toRoom = (
  channel: { id: string; type: ChannelType; parent_id?: string | null },
  guild?: string,
): Room => ({
  id: channel.id,
  guild,
  parent: (THREADS.includes(channel.type) && channel.parent_id) || undefined,
});

export const isOpenChannel = (room: Room): boolean => Boolean(room.guild && !room.parent);

export const addressOf = (room: Room): Address => ({
  platform: 'discord',
  chat: room.id,
  thread: isOpenChannel(room) ? undefined : room.id,
});

export const placeIn = (room: Room, replyTo: Partial<Address>, conversation = room.id): Place => ({
  conversation: toId(conversation),
  space: room.guild && toId(room.guild),
  channel: toId(room.parent ?? room.id),
  replyTo: { ...addressOf(room), ...replyTo },
});

/** A reply to an older answer starts a new conversation. */
const CHAIN_LIFETIME_MS = 30 * 24 * 60 * 60_000;

/**
 * Where no thread can be made, a conversation is a chain of replies, named after its first message. Each of the bot's
 * posts points at the question it answers, and a note leads from each later question to the first.
 */
export const replyChains = (notes: Host['notes']) => ({
  async rootOf(botPost: APIMessage): Promise<string | undefined> {
    const question = botPost.message_reference?.message_id;
    return question && String((await notes.get(`chain:${question}`)) ?? question);
  },
  extend: (root: string, question: string) => notes.set(`chain:${question}`, root, CHAIN_LIFETIME_MS),
});
