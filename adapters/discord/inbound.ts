import { type GatewayMessageCreateDispatchData, MessageType } from 'discord.js';
import type { Message } from '../../src/channel/message.ts';
import { isOpenChannel, placeIn, type Room, toId, toPerson } from './place.ts';
import { attachmentsOf, readableText, toQuote } from './reading.ts';

export type Posted = GatewayMessageCreateDispatchData;

export const isFromPerson = ({ author, webhook_id, type }: Posted): boolean =>
  !author.bot && !author.system && !webhook_id && (type === MessageType.Default || type === MessageType.Reply);

export type Surroundings = {
  room: Room;
  botId: string;
  /** The role that Discord made for the bot. It has the bot's name, so people pick it by mistake. */
  botRole?: string;
  /** The first message of the chain of replies that this one continues. */
  chain?: string;
};

/** Nothing for a message that cannot be meant for the bot, or that Discord has blanked. */
export function toMessage(posted: Posted, surroundings: Surroundings): Message | undefined {
  const { room, botId, botRole, chain } = surroundings;
  const addressedTo = addresseeOf(posted, surroundings);
  if (isOpenChannel(room) && addressedTo !== 'bot') return undefined;

  const text = readableText(posted, botId, botRole);
  const attachments = attachmentsOf(posted);
  const quote = quoteOf(posted, botId);
  const pinged = posted.mentions.some(({ id }) => id === botId) || posted.mention_roles.includes(botRole ?? '');
  if (!pinged && !text && attachments.length === 0 && !posted.message_snapshots?.length) return undefined;

  const sender = toPerson(posted.author, posted.member?.nick);
  const answering = { message: posted.id, person: sender.id };
  const startsThread = isOpenChannel(room) && !chain;
  return {
    id: toId(posted.id),
    sender,
    place: startsThread
      ? placeIn(room, { ...answering, thread: posted.id }, posted.id)
      : placeIn(room, answering, chain),
    text,
    addressedTo,
    attachments,
    quote,
    // The first message of a forum post has the post's id.
    inExistingThread: room.parent !== undefined && posted.id !== room.id,
  };
}

function addresseeOf(posted: Posted, { room, botId, botRole }: Surroundings): Message['addressedTo'] {
  const repliedTo = posted.referenced_message?.author.id;
  const named = [...posted.mentions.map(({ id }) => id), ...posted.mention_roles, ...(repliedTo ? [repliedTo] : [])];
  if (!room.guild || named.some((id) => id === botId || id === botRole)) return 'bot';
  return posted.mention_everyone || named.some((id) => id !== posted.author.id) ? 'others' : 'unclear';
}

function quoteOf(posted: Posted, botId: string): Message['quote'] {
  if (posted.referenced_message) return toQuote(posted.referenced_message, botId);
  if (!posted.message_snapshots?.length) return undefined;
  return { author: 'A forwarded message', text: toQuote(posted, botId).text };
}
