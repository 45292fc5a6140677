// Telegram's numbers as the core's ids, and back.
import type { Chat, Message, User } from 'grammy/types';
import type { ChatIdentity } from '../../src/channel/host.ts';
import type { Address, Person, Place } from '../../src/channel/message.ts';

export const toId = (number: number | string): string => `telegram:${number}`;
export const toNumber = (id: string): number => Number(id.slice(id.indexOf(':') + 1));

export const toChatIdentity = (chat: number | string): ChatIdentity => ({ id: toId(chat), chat: String(chat) });

export const nameOf = (user: User): string => [user.first_name, user.last_name].filter(Boolean).join(' ');
export const toPerson = (user: User): Person => ({ id: toId(user.id), name: nameOf(user) });

/** A private chat has its person's id, and a group's id is negative. */
export const isPrivate = (to: Address): boolean => !to.chat.startsWith('-');

/** Includes the chat, since a group that gets a new id numbers its messages afresh. */
export const toMessageRef = (chat: number | string, messageId: number): string => `${chat}:${messageId}`;

/** The id of the message that `ref` names, unless that message is in another chat than `to`. */
export const messageIdIn = (to: Address, ref: string | undefined): number | undefined =>
  ref?.startsWith(`${to.chat}:`) ? toNumber(ref) : undefined;

/** Ordinary replies carry a thread id too, which Telegram refuses on a send. */
export const topicOf = (message: Message): number | undefined =>
  message.is_topic_message ? message.message_thread_id : undefined;

export function toPlace(chat: Chat, topic: number | undefined, userId: number, messageId?: number): Place {
  const channel = toId(chat.id);
  return {
    conversation: topic ? `${channel}:${topic}` : channel,
    space: chat.type === 'private' ? undefined : channel,
    channel,
    replyTo: {
      platform: 'telegram',
      chat: String(chat.id),
      thread: topic?.toString(),
      message: messageId ? toMessageRef(chat.id, messageId) : undefined,
      person: toId(userId),
    },
  };
}

export const toTarget = (to: Address) => ({
  chat_id: Number(to.chat),
  message_thread_id: to.thread ? Number(to.thread) : undefined,
});

/** The target of a message that shows what it answers. */
export function toReplyTarget(to: Address) {
  const id = messageIdIn(to, to.message);
  return { ...toTarget(to), reply_parameters: id ? { message_id: id, allow_sending_without_reply: true } : undefined };
}
