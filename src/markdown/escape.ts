/** Characters that can open a construct anywhere. An underscore inside a word cannot. */
const INLINE_SYNTAX = /[\\`*[\]<>|~]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
/** The mark of a heading, list, rule or underline at the start of a line. */
const BLOCK_SYNTAX = /^(?:[#+=]|-(?!\w)|\d{1,9}[.)](?=\s|$))/gm;

/** Markdown that shows `text` literally. Indentation is dropped, since it would make code. */
export function escapeMarkdown(text: string): string {
  // A URL stays a link, unless it would take a backslash in with it.
  const keepUnlinked = (word: string) => (word.includes('\\') ? word.replaceAll('://', '\\://') : word);
  return escapeLineStarts(escapeInline(text).replace(/\S+/g, keepUnlinked));
}

export function escapeInline(text: string): string {
  return text.replace(INLINE_SYNTAX, '\\$&');
}

/** Keeps lines whose inline syntax is already settled from opening a block. */
export function escapeLineStarts(text: string): string {
  return text.replace(/^[ \t]+/gm, '').replace(BLOCK_SYNTAX, (mark) => `${mark.slice(0, -1)}\\${mark.at(-1)}`);
}

/** A code span, on one line, that nothing in `text` can close. */
export function inlineCode(text: string): string {
  const line = text.replace(/\r\n?|\n/g, ' ') || ' ';
  const ticks = '`'.repeat(longestBacktickRun(line) + 1);
  // A parser strips one space from each end, unless there is nothing but spaces.
  const padding = /^[` ]|[` ]$/.test(line) && /[^ ]/.test(line) ? ' ' : '';
  return ticks + padding + line + padding + ticks;
}

/** A fenced block that nothing in `text` can close. It must start a line. */
export function codeBlock(text: string, language = ''): string {
  const fence = '`'.repeat(Math.max(3, longestBacktickRun(text) + 1));
  return `${fence}${languageOf(language)}\n${text}\n${fence}`;
}

/** The language that a fence's info string names, or nothing if it is no plausible name. */
export function languageOf(info: string): string {
  return /^[\w#+.-]{1,20}(?=\s|$)/.exec(info.trim())?.[0] ?? '';
}

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

/** Breaks up a token where a platform has no escape for it. */
export const ZERO_WIDTH_SPACE = '\u200b';

/** The three entities that Slack and Telegram both know. Quotes are left alone. */
export const escapeHtml = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
