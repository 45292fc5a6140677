import type { types } from '@slack/bolt';

export const MAX_TEXT_CHARS = 3000;

/** Cuts to at most `max` UTF-16 units, never inside a character. */
export const clip = (text: string, max: number): string =>
  text.length <= max ? text : `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`;

/** Slack interprets nothing in plain text, and refuses it empty. */
export const plainText = (text: string, max = MAX_TEXT_CHARS): types.PlainTextElement => ({
  type: 'plain_text',
  text: clip(text, max) || ' ',
  emoji: false,
});

export const smallPrint = (...texts: string[]): types.ContextBlock => ({
  type: 'context',
  elements: texts.map((text) => plainText(text)),
});
