// What a Slack message holds, whether it arrives as an event or is read back from a thread.
import { z } from 'zod';
import type { Attachment } from '../../src/channel/message.ts';
import { isObject } from '../../src/support/json.ts';

const text = z.string().nullish();

export const slackMessage = z.object({
  ts: z.string(),
  thread_ts: z.string().optional(),
  subtype: text,
  user: text,
  username: text,
  bot_id: text,
  bot_profile: z.object({ name: text }).nullish(),
  text,
  blocks: z.array(z.unknown()).nullish(),
  attachments: z.array(z.looseObject({ author_name: text })).nullish(),
  files: z.array(z.object({ id: z.string(), name: text, mimetype: text, size: z.number().nullish() })).nullish(),
  metadata: z.object({ event_payload: z.object({ key: z.unknown().optional() }).optional() }).nullish(),
});
export type SlackMessage = z.infer<typeof slackMessage>;

export const filesOf = ({ files }: SlackMessage): Attachment[] | undefined =>
  files?.map(({ id, name, mimetype, size }) => ({
    ref: id,
    name: name ?? id,
    mediaType: mimetype ?? undefined,
    bytes: size ?? undefined,
  }));

/** The keys under which blocks and attachments keep what a reader sees, in reading order. */
const VISIBLE = [
  'pretext',
  'title',
  'title_link',
  'text',
  'value',
  'alt_text',
  'fields',
  'elements',
  'rows',
  'blocks',
  'footer',
];

/** The words in blocks or attachments, still in Slack's markup. Alerts often have nothing in `text`. */
export function wordsIn(node: unknown, separator = '\n'): string {
  if (typeof node === 'string') return node;
  if (Array.isArray(node)) {
    const words = node.map((child) => wordsIn(child, ' | '));
    return words.filter(Boolean).join(separator);
  }
  if (!isObject(node)) return '';
  switch (node.type) {
    case 'rich_text_section':
    case 'rich_text_preformatted':
    case 'rich_text_quote':
      return wordsIn(node.elements, '');
    case 'link':
    case 'button': {
      const label = wordsIn(node.text);
      return node.url ? `<${node.url}|${label}>` : label;
    }
    case 'user':
      return `<@${node.user_id}>`;
    case 'channel':
      return `<#${node.channel_id}>`;
    case 'emoji':
      return `:${node.name}:`;
    default:
      return wordsIn(VISIBLE.map((key) => wordsIn(node[key]))) || wordsIn(node.fallback);
  }
}
