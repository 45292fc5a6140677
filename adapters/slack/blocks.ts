import type { types } from '@slack/bolt';
import { cut } from '../../src/support/text.ts';

export const MAX_TEXT_CHARS = 3000;

/** Slack interprets nothing in plain text, and refuses it empty. */
export const plainText = (text: string, max = MAX_TEXT_CHARS): types.PlainTextElement => ({
  type: 'plain_text',
  text: cut(text, max) || ' ',
  emoji: false,
});

export const smallPrint = (...texts: string[]): types.ContextBlock => ({
  type: 'context',
  elements: texts.map((text) => plainText(text)),
});
