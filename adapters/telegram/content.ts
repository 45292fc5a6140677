// What a Telegram message holds, as text and attachments.
import type { Message, MessageEntity, MessageOrigin } from 'grammy/types';
import type { Attachment, Quote } from '../../src/channel/message.ts';
import { nameOf } from './ids.ts';

export const rawTextOf = (message: Message): string => message.text ?? message.caption ?? '';
export const entitiesOf = (message: Message): MessageEntity[] => message.entities ?? message.caption_entities ?? [];
export const wordsOf = (message: Message, { offset, length }: MessageEntity): string =>
  rawTextOf(message).slice(offset, offset + length);

/** The text without the `omitted` entities. Telegram's apps turn typed code and links into entities; this undoes it. */
export function textOf(message: Message, omitted: MessageEntity[] = []): string {
  const raw = rawTextOf(message);
  if (!raw) return describe(message);
  let text = '';
  let position = 0;
  for (const entity of entitiesOf(message)) {
    const omit = omitted.includes(entity);
    const replacement = omit ? '' : toMarkdown(entity, wordsOf(message, entity));
    if (replacement === undefined || entity.offset < position) continue;
    text += raw.slice(position, entity.offset) + replacement;
    position = entity.offset + entity.length;
    if (omit && raw[position] === ' ') position += 1;
  }
  return (text + raw.slice(position)).trim();
}

function toMarkdown(entity: MessageEntity, words: string): string | undefined {
  if (entity.type === 'text_link') return `[${words}](${entity.url})`;
  if (entity.type === 'code') return `\`${words}\``;
  if (entity.type === 'pre') return `\`\`\`${entity.language ?? ''}\n${words}\n\`\`\``;
  return undefined;
}

function describe({ rich_message: rich, sticker, location, contact, poll }: Message): string {
  if (rich) return flatten(rich.blocks, '\n').trim();
  if (sticker) return sticker.emoji ?? '[Sticker]';
  if (location) return `[Location: ${location.latitude}, ${location.longitude}]`;
  if (contact) return `[Contact: ${contact.first_name}, ${contact.phone_number}]`;
  if (poll) return `[Poll: ${poll.question} ${poll.options.map((option) => option.text).join(' / ')}]`;
  return '';
}

/** The fields under which the nodes of a rich message keep their words, and what goes between those. */
const RICH_FIELDS = { summary: '', text: '', expression: '', blocks: '\n', items: '\n', cells: '\n', caption: '' };

function flatten(node: unknown, separator: string): string {
  if (typeof node === 'string') return node;
  // A list within a list of lines is a table's row.
  if (Array.isArray(node)) return node.map((child) => flatten(child, separator && ' | ')).join(separator);
  const fields = new Map(Object.entries(node ?? {}));
  return Object.entries(RICH_FIELDS)
    .map(([name, between]) => fields.has(name) && flatten(fields.get(name), between))
    .filter(Boolean)
    .join('\n');
}

export function attachmentOf(message: Message): Attachment | undefined {
  const photo = message.photo?.at(-1);
  if (photo) return { name: 'photo.jpg', mediaType: 'image/jpeg', bytes: photo.file_size, ref: photo.file_id };

  for (const kind of ['document', 'audio', 'video', 'voice', 'video_note'] as const) {
    const file: Message['document'] = message[kind];
    if (file)
      return { name: file.file_name ?? kind, mediaType: file.mime_type, bytes: file.file_size, ref: file.file_id };
  }
  return undefined;
}

export function toQuote(message: Message): Quote {
  const attachment = attachmentOf(message);
  return { author: authorOf(message), text: textOf(message), attachments: attachment && [attachment] };
}

function authorOf({ forward_origin: origin, sender_chat: chat, from }: Message): string {
  return (origin ? originalAuthor(origin) : (chat?.title ?? (from && nameOf(from)))) ?? 'Someone';
}

function originalAuthor(origin: MessageOrigin): string | undefined {
  if (origin.type === 'user') return nameOf(origin.sender_user);
  if (origin.type === 'hidden_user') return origin.sender_user_name;
  return origin.type === 'chat' ? origin.sender_chat.title : origin.chat.title;
}
