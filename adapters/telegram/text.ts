// Sending and editing text: never with a link preview, and plain when Telegram cannot parse the markup.
import type { ForceReply, InlineKeyboardMarkup, Message, Opts } from 'grammy/types';
import { type Client, isRefusal } from './client.ts';
import { escapeTelegramText, type TelegramPart } from './markdown.ts';
import { breakTriggers } from './markdown-triggers.ts';

export type Text = TelegramPart;
export type Outgoing<Markup = InlineKeyboardMarkup | ForceReply> = { text: Text; markup?: Markup };

export type Target = Pick<
  Opts<'sendMessage'>,
  'chat_id' | 'message_thread_id' | 'reply_parameters' | 'ephemeral_message_parameters' | 'disable_notification'
>;

const NO_PREVIEW = { link_preview_options: { is_disabled: true } };

export function toText(words: string, tag?: 'b' | 'i'): Text {
  const html = escapeTelegramText(words);
  return { html: tag ? `<${tag}>${html}</${tag}>` : html, plain: breakTriggers(words) };
}

export function joinTexts(texts: (Text | undefined)[], separator: string): Text {
  const present = texts.filter((text): text is Text => Boolean(text?.plain));
  return {
    html: present.map(({ html }) => html).join(separator),
    plain: present.map(({ plain }) => plain).join(separator),
  };
}

/** A refused request had no effect, so the second one cannot be a repeat. */
export const withPlainFallback = <Result>(
  { html, plain }: Text,
  request: (content: { text: string; parse_mode?: 'HTML' }) => Promise<Result>,
): Promise<Result> =>
  request({ text: html, parse_mode: 'HTML' }).catch((error) => {
    if (!isRefusal(error, /can't parse entities|ENTITIES_TOO_LONG|ENTITY_\w+_INVALID/i)) throw error;
    return request({ text: plain });
  });

export const sendText = ({ api }: Client, target: Target, { text, markup }: Outgoing): Promise<Message> =>
  withPlainFallback(text, (content) => api.sendMessage({ ...target, ...content, ...NO_PREVIEW, reply_markup: markup }));

/** An edit without `markup` also removes the message's buttons. */
export async function editText(
  { api }: Client,
  message: { chat_id: number; message_id: number },
  { text, markup }: Outgoing<InlineKeyboardMarkup>,
): Promise<void> {
  await withPlainFallback(text, (content) =>
    api.editMessageText({ ...message, ...content, ...NO_PREVIEW, reply_markup: markup }),
  ).catch((error) => {
    if (!isRefusal(error, /message is not modified/)) throw error;
  });
}
