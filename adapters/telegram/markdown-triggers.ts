// Telegram makes mentions, commands and links to its own schemes out of plain text, and has no switch for it.
// It leaves code alone, so that is how they are shown: they look right and copy exactly.
import { mergeSpans, type Span, spellOutLinks, textOf } from '../../src/markdown/blocks.ts';

const WORD_JOINER = '\u2060';

const MENTION = String.raw`(?<![\p{L}\p{N}_])@\w+`;
const COMMAND = String.raw`(?<![\p{L}\p{N}_/<>])/\w+(?:@\w+)?(?![\w/<>])`;
const SCHEMES = 'tg|ton|tonsite|s?ftp';
/** The scheme's name may have been matched already, as the end of a mention or a command. */
const OTHER_SCHEME = String.raw`(?:${SCHEMES}|(?<=${SCHEMES}))://[^\s)]*`;
const TRIGGER = new RegExp(`${MENTION}|${COMMAND}|${OTHER_SCHEME}`, 'giu');
/** Rules out most text far more quickly. */
const MAY_TRIGGER = /[@/]/;

/** Telegram silently drops a link to anything else, such as `localhost` or an e-mail address. */
const PUBLIC_URL = /^https?:\/\/(?:[a-z\d-]+\.)+[a-z][a-z\d-]+(?::\d+)?\//;

const hasTrigger = (text: string): boolean => MAY_TRIGGER.test(text) && text.search(TRIGGER) >= 0;

/** Turns every trigger into code, also one that lies across several styles. */
export function triggersAsCode(source: Span[]): Span[] {
  const spans = spellOutLinks(source, (link, label) => {
    if (link.href.startsWith('mailto:')) return { text: link.written.slice('mailto:'.length) };
    if (!PUBLIC_URL.test(link.href)) return { text: link.written, code: true };
    return hasTrigger(label) ? { text: link.written, link } : undefined;
  });
  const text = textOf(spans);
  if (!hasTrigger(text)) return spans;

  const isTrigger = new Uint8Array(text.length);
  for (const { 0: trigger, index } of text.matchAll(TRIGGER)) isTrigger.fill(1, index, index + trigger.length);
  const pieces: Span[] = [];
  let start = 0;
  for (const span of spans) {
    const spanEnd = start + span.text.length;
    while (start < spanEnd) {
      let end = start + 1;
      while (end < spanEnd && isTrigger[end] === isTrigger[start]) end++;
      pieces.push({ ...span, text: text.slice(start, end), code: span.code || isTrigger[start] === 1 });
      start = end;
    }
  }
  return mergeSpans(pieces);
}

/** For text without markup, where only an invisible character can break a trigger. */
export function breakTriggers(text: string): string {
  if (!MAY_TRIGGER.test(text)) return text;
  return text.replace(TRIGGER, (trigger) =>
    trigger.replace(/:(?=\/\/)|(?<![a-z\d_/])\/(?=\w)|(?<![a-z\d_])@/gi, `$&${WORD_JOINER}`),
  );
}
