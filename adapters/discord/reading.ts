import {
  type APIAttachment,
  type APIEmbed,
  type APIMessage,
  type APIMessageComponent,
  type APIMessageSnapshotFields,
  ComponentType,
} from 'discord.js';
import type { Attachment, Quote } from '../../src/channel/message.ts';
import { nameOf } from './place.ts';

/** What the author typed, with names for mentions and without the bot's own. */
export function readableText({ content, mentions }: APIMessageSnapshotFields, botId: string, botRole?: string): string {
  const names = new Map(mentions.map((user) => [user.id, `@${nameOf(user)}`]));
  return content
    .replace(/<@[!&]?(\d+)>( ?)/g, (mention, id: string, space: string) => {
      if (id === botId || id === botRole) return '';
      return names.has(id) ? names.get(id) + space : mention;
    })
    .trim();
}

/** All that a reader sees. Alerts keep their words in embeds or components, and a forward in its snapshot. */
export function toQuote(message: APIMessage, botId: string): Quote {
  const texts = bodiesOf(message).flatMap((body) => [
    readableText(body, botId),
    ...body.embeds.flatMap(embedTexts),
    ...componentTexts(body.components),
  ]);
  return {
    author: nameOf(message.author),
    text: texts.filter(Boolean).join('\n'),
    attachments: attachmentsOf(message),
  };
}

const bodiesOf = (message: APIMessage): APIMessageSnapshotFields[] => [
  message,
  ...(message.message_snapshots ?? []).map((snapshot) => snapshot.message),
];

export const filesOf = (message: APIMessage): APIAttachment[] => bodiesOf(message).flatMap((body) => body.attachments);

/** A file's URL expires, so its `ref` names the message, which can be asked for a fresh one. */
export const attachmentsOf = (message: APIMessage): Attachment[] =>
  filesOf(message).map((file) => toAttachment(file, `${message.channel_id}/${message.id}/${file.id}`));

export const toAttachment = (file: APIAttachment, ref: string): Attachment => ({
  name: file.filename,
  mediaType: file.content_type?.split(';')[0],
  bytes: file.size,
  ref,
});

const embedTexts = ({ author, title, url, description, fields = [], footer }: APIEmbed) => [
  author?.name,
  title,
  url,
  description,
  ...fields.map(({ name, value }) => `${name}: ${value}`),
  footer?.text,
];

export function componentTexts(components: APIMessageComponent[] = [], withActions = false): string[] {
  return components.flatMap((component) => {
    if (component.type === ComponentType.TextDisplay) return [component.content.trim()];
    if ('components' in component) return componentTexts(component.components, withActions);
    return withActions && 'custom_id' in component ? [component.custom_id] : [];
  });
}
