import { type FlowBlock, mergeSpans, runsOf, type Span } from '../../src/markdown/blocks.ts';
import { escapeHtml } from '../../src/markdown/escape.ts';
import { parse } from '../../src/markdown/parse.ts';
import {
  type BlockSyntax,
  type InlineSyntax,
  joinBlocks,
  renderBlock,
  renderPlain,
  renderSpans,
} from '../../src/markdown/render.ts';
import { type Format, preview, split } from '../../src/markdown/split.ts';
import { withoutTables } from '../../src/markdown/tables.ts';
import { breakTriggers, triggersAsCode } from './markdown-triggers.ts';

/** `plain` is for when Telegram refuses the markup. It is sent with no parse mode. */
export type TelegramPart = { html: string; plain: string };

/** In UTF-16 units, once the markup is parsed. */
const MAX_MESSAGE_CHARS = 4096;
/** Telegram ignores entities past the hundredth. The rest are left for the lines that the adapter adds. */
const MAX_ENTITIES = 80;
/** The Bot API refuses 32 KiB of markup, whatever it parses to. */
const MAX_HTML_BYTES = 28_000;
const MAX_URL_CHARS = 1500;

/** The messages of an answer, none if it is empty. Each leaves `reserve` characters free. */
export function toTelegramParts(markdown: string, reserve = 0): TelegramPart[] {
  const parts = split(withoutTables(parse(markdown, MAX_URL_CHARS)), formatFor(MAX_MESSAGE_CHARS - reserve));
  // Telegram refuses a message of nothing but white space.
  return parts.filter((part) => part.plain.trim());
}

/** As much of the start of an answer as fits in `maxChars`. */
export function toTelegramPreview(markdown: string, maxChars: number): TelegramPart {
  return preview(markdown, formatFor(maxChars), MAX_URL_CHARS);
}

/** Plain text as HTML that cannot ping or become a command. It adds no tags, so it may stand inside any. */
export function escapeTelegramText(text: string): string {
  return escapeHtml(breakTriggers(text));
}

const formatFor = (max: number): Format<FlowBlock, TelegramPart> => ({
  render: (blocks) => ({ html: renderHtml(blocks), plain: breakTriggers(renderPlain(blocks)) }),
  limits: [
    // The plain version holds all that the HTML shows, and the addresses of its links besides.
    { max, gap: '\n│ \n'.length, measure: ({ plain }) => plain.length },
    { max: MAX_ENTITIES, measure: ({ html }) => html.split('</').length - 1 },
    { max: MAX_HTML_BYTES, gap: '\n\n'.length, measure: ({ html }) => Buffer.byteLength(html) },
  ],
});

function renderHtml(blocks: FlowBlock[]): string {
  return runsOf(blocks, (block) => block.quoted)
    .map((run) => {
      const html = joinBlocks(run, { bullet: '• ', quote: '' }, (block) => renderBlock(block, BLOCKS));
      return run[0].quoted ? `<blockquote>${html}</blockquote>` : html;
    })
    .join('\n\n');
}

const BLOCKS: BlockSyntax = {
  text: renderText,
  code({ language, text }) {
    const html = escapeHtml(text);
    return language ? `<pre><code class="language-${language}">${html}</code></pre>` : `<pre>${html}</pre>`;
  },
};

function renderText(spans: Span[]): string {
  // Code can be neither styled nor part of a link.
  const legal = triggersAsCode(spans).map((span) => {
    if (!span.code) return span;
    return span.link ? { ...span, code: false } : { text: span.text, code: true };
  });
  return renderSpans(mergeSpans(legal), SYNTAX).trim();
}

const TAGS = { bold: 'b', italic: 'i', strike: 's' };

const SYNTAX: InlineSyntax = {
  text: ({ text, code }) => (code ? `<code>${escapeHtml(text)}</code>` : escapeHtml(text)),
  style: (style, inner) => `<${TAGS[style]}>${inner}</${TAGS[style]}>`,
  link: ({ href }, inner) => `<a href="${escapeHtml(href)}">${inner}</a>`,
};
