// What a person's message means: a command, or something said to the bot or near it.
import type { Message, MessageEntity, User, UserFromGetMe } from 'grammy/types';
import type { CommandRequest, Interaction } from '../../src/channel/host.ts';
import type { Message as NeutralMessage } from '../../src/channel/message.ts';
import { attachmentOf, entitiesOf, rawTextOf, textOf, toQuote, wordsOf } from './content.ts';
import { toId, toPerson, toPlace, topicOf } from './ids.ts';

/** Telegram's apps cut a long paste at a line break or a space somewhat short of the limit. */
const NEAR_LIMIT_CHARS = 3500;

export type Command = { name: string; rest: string; entity: MessageEntity; target: 'me' | 'other' | 'unnamed' };

/** The command that a message starts with. A forwarded one is somebody else's words, and commands nothing. */
export function commandOf(message: Message, me: UserFromGetMe): Command | undefined {
  const entity = entitiesOf(message).find(({ type, offset }) => type === 'bot_command' && offset === 0);
  if (!entity || message.forward_origin) return undefined;
  const [name = '', bot] = wordsOf(message, entity).slice(1).toLowerCase().split('@');
  const target = bot === undefined ? 'unnamed' : bot === me.username.toLowerCase() ? 'me' : 'other';
  return { name, rest: rawTextOf(message).slice(entity.length).trim(), entity, target };
}

/** The command as it would follow `/errand`, if it is one of Errand's. */
export function toCommandText({ name, rest }: Command): string | undefined {
  // Whoever wrote a t.me link chose what follows /start, so that is never run.
  if (name === 'start') return 'help';
  if (name === 'help') return `help ${rest}`.trim();
  // Telegram's apps turn two hyphens into a dash as they are typed.
  return name === 'errand' ? rest.replace(/(?<=^|\s)—(?=[a-z])/g, '--') : undefined;
}

/** Every message in a topic formally replies to the one that created the topic. */
export const repliedTo = ({ reply_to_message: original }: Message): Message | undefined =>
  original?.forum_topic_created ? undefined : original;

/** A new bot numbers a person's private chat afresh, and ephemeral messages have no number at all. */
export const toEventId = (message: Message, updateId: number, me: UserFromGetMe): string =>
  toId(`${me.id}:${message.chat.id}:${message.message_id || `update-${updateId}`}`);

export const toInteraction = (message: Message, user: User): Interaction => ({
  person: toPerson(user),
  place: toPlace(message.chat, topicOf(message), user.id, message.message_id),
});

/** A command takes the file that it is the caption of, or the one that it replies to. */
export function toCommandRequest(message: Message, sender: User, id: string, text: string): CommandRequest {
  const original = repliedTo(message);
  const attachment = attachmentOf(message) ?? (original && attachmentOf(original));
  return { ...toInteraction(message, sender), id, text, attachment };
}

/** Gives nothing for a service message, such as someone joining. */
export function toMessage(message: Message, sender: User, id: string, me: UserFromGetMe): NeutralMessage | undefined {
  const attachment = attachmentOf(message);
  if (!attachment && !textOf(message)) return undefined;

  const { person, place } = toInteraction(message, sender);
  const mayContinue = message.media_group_id !== undefined || rawTextOf(message).length >= NEAR_LIMIT_CHARS;
  const envelope = { id, sender: person, place, mayContinue };
  const direct = message.chat.type === 'private';
  if (message.forward_origin) {
    return { ...envelope, text: '', quote: toQuote(message), addressedTo: direct ? 'bot' : 'unclear' };
  }

  const command = commandOf(message, me);
  const original = repliedTo(message);
  const mentions = entitiesOf(message).filter(({ type }) => type === 'mention' || type === 'text_mention');
  const summons = mentions.filter((mention) => isMentionOf(me, message, mention));
  if (command?.name === 'ask') summons.push(command.entity);

  const toBot = direct || summons.length > 0 || command?.target === 'me' || original?.from?.id === me.id;
  const toOthers = mentions.length > 0 || command || (original && original.from?.id !== sender.id);
  return {
    ...envelope,
    text: textOf(message, summons),
    addressedTo: toBot ? 'bot' : toOthers ? 'others' : 'unclear',
    attachments: attachment && [attachment],
    quote: original && { ...toQuote(original), ...(message.quote && { text: message.quote.text }) },
  };
}

const isMentionOf = (me: UserFromGetMe, message: Message, mention: MessageEntity) =>
  mention.type === 'text_mention'
    ? mention.user.id === me.id
    : wordsOf(message, mention).toLowerCase() === `@${me.username.toLowerCase()}`;
