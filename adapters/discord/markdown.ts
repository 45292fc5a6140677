import { codeAsText, type FlowBlock, type Link, type Span, spellOutLinks, textOf } from '../../src/markdown/blocks.ts';
import { inlineCode, ZERO_WIDTH_SPACE } from '../../src/markdown/escape.ts';
import { parse } from '../../src/markdown/parse.ts';
import {
  type BlockSyntax,
  type InlineSyntax,
  joinBlocks,
  MARKDOWN_MARGINS,
  MARKDOWN_MARKS,
  renderBlock,
  renderSpans,
} from '../../src/markdown/render.ts';
import { type Format, preview, split } from '../../src/markdown/split.ts';
import { withoutTables } from '../../src/markdown/tables.ts';

const MAX_MESSAGE_CHARS = 2000;
const MAX_URL_CHARS = 1300;
const DEEPEST_HEADING = 3;

/** Styles, links, tags such as `<@1>`, and the colon of a URL. An underscore inside a word opens nothing. */
const INLINE_SYNTAX = /[\\`*~|[\]<]|(?<=<)[@#]|:(?=\/\/)|(?<![a-z\d])_|_(?![a-z\d])/gi;
/** Headings, quotes, small print and lists. */
const BLOCK_SYNTAX = /^ *(?:[#>]|-(?=[\s#])|\d+\.(?=\s))/gm;
/** No backslash stops these. An e-mail address is left as it is, since every send also forbids mentions. */
const BROADCAST = /@(?=everyone|here)(?!(?<=\w@)[\w-]{1,63}\.[a-z])/g;

/** The messages of an answer, none if it is empty. The first leaves `reserve` characters free. */
export function toDiscordParts(markdown: string, reserve = 0): string[] {
  return split(withoutTables(parse(markdown, MAX_URL_CHARS)), formatFor(MAX_MESSAGE_CHARS, reserve));
}

/** As much of the start of an answer as fits in `maxChars`. */
export function toDiscordPreview(markdown: string, maxChars: number): string {
  return preview(markdown, formatFor(maxChars), MAX_URL_CHARS);
}

/** Plain text that Discord shows literally. */
export function escapeDiscordText(text: string): string {
  return escapeLineStarts(escapeInline(text));
}

const escapeInline = (text: string): string =>
  text.replace(BROADCAST, `@${ZERO_WIDTH_SPACE}`).replace(INLINE_SYNTAX, '\\$&');

const escapeLineStarts = (text: string): string =>
  text.replace(BLOCK_SYNTAX, (mark) => `${mark.slice(0, -1)}\\${mark.at(-1)}`);

const formatFor = (max: number, reserve = 0): Format<FlowBlock, string> => ({
  render: (blocks) => joinBlocks(blocks, MARKDOWN_MARGINS, (block) => renderBlock(block, BLOCKS)),
  limits: [{ max, reserve, gap: '\n> \n'.length, measure: (part) => part.length }],
});

const BLOCKS: BlockSyntax = {
  text: renderText,
  heading: ({ level, spans }) => (level > DEEPEST_HEADING ? undefined : `${'#'.repeat(level)} ${renderText(spans)}`),
  // Discord has no longer fences, and three backticks end a block even in the middle of a line.
  code: ({ language, text }) => `\`\`\`${language}\n${text.replace(/``(?=`)/g, `$&${ZERO_WIDTH_SPACE}`)}\n\`\`\``,
};

function renderText(spans: Span[]): string {
  // Discord's inline code cannot hold two backticks in a row.
  const shown = codeAsText(spellOutLinks(spans, addressToShow), (code) => code.includes('``'));
  return escapeLineStarts(renderSpans(shown, SYNTAX).trim());
}

/** Discord has no e-mail links, shows the backslashes in a label, and refuses a label with a URL or an emoji. */
function addressToShow(link: Link, label: string): Span | undefined {
  if (link.href.startsWith('mailto:')) return { text: link.href.slice('mailto:'.length), code: true };
  const isFitLabel = escapeInline(label) === label && !/[\n\p{Emoji_Presentation}]/u.test(label);
  return isFitLabel ? undefined : { text: link.written, link };
}

const SYNTAX: InlineSyntax = {
  text: ({ text, code }) => (code ? inlineCode(text) : escapeInline(text)),
  style: (style, inner) => MARKDOWN_MARKS[style] + inner + MARKDOWN_MARKS[style],
  link({ href, written }, inner, label) {
    // Angle brackets keep Discord from showing a preview.
    const target = `<${href.replace(BROADCAST, '%40')}>`;
    return textOf(label) === written ? target : `[${inner}](${target})`;
  },
};
