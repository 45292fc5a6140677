// A stream can only be appended to, so text goes out once nothing that follows can change how it reads.
//
// No state is kept and nothing before the offset is read again, because where an offset lies says what it is in:
// at the start of a line it is between blocks, at the end of one it is in a fenced block, and elsewhere in a paragraph.
// The rest is parsed behind a short stand-in for that opening, which is then taken off the output.
import { type Block, type Code, mergeSpans, type Span, spellOutLinks } from '../../src/markdown/blocks.ts';
import { parse } from '../../src/markdown/parse.ts';
import { gapBetween, MARKDOWN_MARGINS, realign } from '../../src/markdown/render.ts';
import { breakTokens, fitTable, renderMarkdown } from './markdown-render.ts';

/** A block that is still open after a whole message's worth waits for the end. */
const MAX_OPEN_CHARS = 12_000;
/** How much of a larger backlog one call reads, so that waiting for the end costs little. */
const CATCH_UP_CHARS = 2000;
/** After this much, a paragraph goes out even with no sentence end, or with a style that was never closed. */
const MAX_HELD_CHARS = 600;

const FENCE = '```';
const STAND_INS = { block: '', paragraph: '.', code: `${FENCE}\n.` };

const SENTENCE_END = /[.!?:;…।؟]["'”’)*_]{0,3}(?= +\S)|[。！？](?=[\p{L}\p{N}])/gu;
const WORD_END = /\S(?= +\S)|\p{Ideographic}(?=\p{Ideographic})/gu;
/** Text that more text could still turn into code, a style, a link or a table. */
const UNCLOSED = /[`|]|(?:\*|~~|(?<![\p{L}\p{N}])_)\S|\[[^[\]]*$|\]\(/u;

/** Source that is settled up to `end`, and its Markdown. */
type Settled = { text: string; end: number };
const NOTHING: Settled = { text: '', end: 0 };

/**
 * What to append to a stream that has shown `markdown` up to `offset`, which is 0 or came from this function.
 * A delta may leave a code block open, so it belongs in the same message as those before it. Links come out as code.
 */
export function slackStreamDelta(markdown: string, offset: number, final: boolean): { text: string; offset: number } {
  const standIn = STAND_INS[placeOf(markdown, offset)];
  const source = standIn + (final ? markdown.slice(offset) : readable(markdown.slice(offset)));
  const { text, end } = settle(source, standIn, final);
  if (end <= standIn.length) return { text: '', offset };
  return {
    text: text.startsWith(standIn) ? text.slice(standIn.length) : `\n\n${text}`,
    offset: offset + end - standIn.length,
  };
}

function placeOf(markdown: string, offset: number): keyof typeof STAND_INS {
  if (offset === 0 || isLineBreak(markdown[offset - 1])) return 'block';
  return isLineBreak(markdown[offset]) ? 'code' : 'paragraph';
}

const isLineBreak = (character: string | undefined): boolean => character === '\n' || character === '\r';

/** An unfinished line says what kind of block it is only once it has a letter. */
function readable(backlog: string): string {
  const text = backlog.length > MAX_OPEN_CHARS ? backlog.slice(0, CATCH_UP_CHARS) : backlog;
  const lastLine = text.lastIndexOf('\n') + 1;
  return /\p{L}/u.test(text.slice(lastLine)) ? text : text.slice(0, lastLine);
}

function settle(source: string, standIn: string, final: boolean): Settled {
  const blocks = parse(source);
  const inCode = standIn === STAND_INS.code;
  if (final) return { text: render(blocks, inCode), end: source.length };

  const openLine = blocks.at(-1)?.line;
  const closed = blocks.filter((block) => block.line !== openLine);
  const open = blocks[closed.length];
  if (!open) return NOTHING;

  const start = startOfLine(source, open.line);
  const rest = source.slice(start);
  const isParagraph = open.type === 'text' && !open.marker && !open.quoted && !/^\s*(?:```|~~~)/.test(rest);
  const more = open.type === 'code' ? settleCode(rest, open) : isParagraph ? settleParagraph(rest) : undefined;
  if (closed.length === 0) return more ? { text: more.text, end: start + more.end } : NOTHING;
  const text = render(closed, inCode) + gapBetween(closed.at(-1), open, MARKDOWN_MARGINS);
  return { text: text + (more?.text ?? ''), end: start + (more?.end ?? 0) };
}

function startOfLine(source: string, line: number): number {
  const lineBreak = /\r\n?|\n/g;
  for (let passed = 0; passed < line; passed++) lineBreak.exec(source);
  return lineBreak.lastIndex;
}

/** The finished lines of a plain fenced block, up to its last that is not blank. Other code waits until it is whole. */
function settleCode(source: string, { text, language }: Code): Settled | undefined {
  if (!/^```(?!`)/.test(source)) return undefined;
  const finished = source.slice(0, source.lastIndexOf('\n') + 1).split(/\r\n?|\n/).length - 2;
  const lines = text.split('\n').slice(0, Math.max(0, finished));
  const count = lines.findLastIndex((line) => line.trim()) + 1;
  if (count === 0) return undefined;
  const end = startOfLine(source, count) + (lines[count - 1]?.length ?? 0);
  return { text: openCode(lines.slice(0, count).join('\n'), language), end };
}

const openCode = (code: string, language: string): string => `${FENCE}${language}\n${breakTokens(code)}`;

function settleParagraph(source: string): Settled | undefined {
  const isOverdue = source.length > MAX_HELD_CHARS;
  const end = endOfLast(SENTENCE_END, source) ?? (isOverdue ? endOfLast(WORD_END, source) : undefined);
  if (!end) return undefined;
  const [paragraph, ...others] = parse(source.slice(0, end));
  if (paragraph?.type !== 'text' || paragraph.marker || others.length > 0) return undefined;
  const prose = paragraph.spans.map((span) => (span.code || span.link ? 'x' : span.text)).join('');
  return isOverdue || !UNCLOSED.test(prose) ? { text: render([paragraph], false), end } : undefined;
}

/** A match at the very start does not count, since it may be the stand-in. */
function endOfLast(pattern: RegExp, source: string): number | undefined {
  const last = [...source.matchAll(pattern)].at(-1);
  return last?.index ? last.index + last[0].length : undefined;
}

/** With `inCode`, the first block is one that the stream has opened already, so its fence cannot grow. */
function render(blocks: Block[], inCode: boolean): string {
  const [first, ...others] = blocks;
  if (inCode && first?.type === 'code') {
    return `${openCode(first.text, '')}\n${FENCE}${others.length > 0 ? '\n\n' : ''}${render(others, false)}`;
  }
  const shown = blocks.map(withoutLinks).flatMap((block) => (block.type === 'table' ? fitTable(block) : block));
  return renderMarkdown(realign(shown));
}

/** A stream has no switch for previews, so its addresses are shown as code, which Slack does not fetch. */
function withoutLinks(block: Block): Block {
  if (block.type === 'table') return { ...block, rows: block.rows.map((row) => row.map(addressesAsCode)) };
  return 'spans' in block ? { ...block, spans: addressesAsCode(block.spans) } : block;
}

/** What Slack would link by itself: a URL, or a host with `www` before it or a path after it. */
const ADDRESS = /((?:https?:\/\/|(?<![\w@.-])(?:www\.|[\w.-]+\.[a-z]{2,}[/?]))[^\s<>]*[^\s<>.,:;!?)])/i;

function addressesAsCode(spans: Span[]): Span[] {
  return mergeSpans(
    spellOutLinks(spans, (link) => ({ text: link.written, code: true })).flatMap((span) =>
      span.code ? span : span.text.split(ADDRESS).map((text, index) => ({ ...span, text, code: index % 2 === 1 })),
    ),
  );
}
