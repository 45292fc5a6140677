import { styleText } from 'node:util';
import { RULE_TEXT, type Span, spellOutLinks } from '../../src/markdown/blocks.ts';
import { parse } from '../../src/markdown/parse.ts';
import {
  type BlockSyntax,
  type InlineSyntax,
  joinBlocks,
  PLAIN_MARGINS,
  realign,
  renderBlock,
  renderSpans,
} from '../../src/markdown/render.ts';
import { withoutTables } from '../../src/markdown/tables.ts';

const TABLE_COLUMNS = 100;

/** Control characters but for tab and line feed, and the overrides that reorder what a line shows. */
const CONTROLS = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Styled only where standard output is a terminal with colours. */
export function toTerminalText(markdown: string): string {
  return joinBlocks(realign(withoutTables(parse(markdown), TABLE_COLUMNS)), PLAIN_MARGINS, (block) =>
    renderBlock(block, BLOCKS),
  );
}

/** Shows a mark in place of each character that a terminal would obey. */
export function escapeTerminalText(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(CONTROLS, '\ufffd');
}

const BLOCKS: BlockSyntax = {
  text: renderText,
  code: ({ text }) => paint('cyan', escapeTerminalText(text)),
  rule: () => paint('dim', RULE_TEXT),
};

function renderText(spans: Span[]): string {
  const withAddresses = spellOutLinks(spans, (link) => ({ text: link.written, link }));
  return renderSpans(withAddresses, SYNTAX);
}

const paint = (format: Parameters<typeof styleText>[0], text: string): string =>
  styleText(format, text, { stream: process.stdout });

const SYNTAX: InlineSyntax = {
  text: ({ text, code }) => (code ? paint('cyan', escapeTerminalText(text)) : escapeTerminalText(text)),
  style: (style, inner) => paint(style === 'strike' ? 'strikethrough' : style, inner),
  link: (_link, inner) => paint('underline', inner),
};
