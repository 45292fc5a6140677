import type { Place } from '../../src/channel/message.ts';
import type { Bot } from './client.ts';

export const toNeutralId = (slackId: string): string => `slack:${slackId}`;

/** The last of an id's parts: a person's or a space's own id, or a message's timestamp. */
export const toSlackId = (neutralId: string): string => neutralId.slice(neutralId.lastIndexOf(':') + 1);

export const isDirect = (chat: string): boolean => chat.startsWith('D');

export type Spot = { chat: string; thread?: string; message?: string };

/** A channel's thread is one conversation, and so is a whole DM. A shared channel counts as the bot's own workspace. */
export function toPlace(bot: Bot, user: string, { chat, thread, message }: Spot): Place {
  const channel = toNeutralId(chat);
  const replyTo = { platform: 'slack', chat, thread, message, person: toNeutralId(user) };
  if (isDirect(chat)) return { conversation: channel, channel, replyTo };
  return { conversation: thread ? `${channel}:${thread}` : channel, space: toNeutralId(bot.teamId), channel, replyTo };
}
