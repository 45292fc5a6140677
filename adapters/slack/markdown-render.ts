import { type Block, codeAsText, type Span, type Table, textOf } from '../../src/markdown/blocks.ts';
import {
  codeBlock,
  escapeHtml,
  escapeInline,
  escapeLineStarts,
  inlineCode,
  ZERO_WIDTH_SPACE,
} from '../../src/markdown/escape.ts';
import {
  type BlockSyntax,
  type InlineSyntax,
  joinBlocks,
  MARKDOWN_MARGINS,
  MARKDOWN_MARKS,
  renderBlock,
  renderSpans,
} from '../../src/markdown/render.ts';
import { tableAsText } from '../../src/markdown/tables.ts';

const MAX_HEADER_CHARS = 150;
const TABLE_LIMITS = { rows: 100, columns: 20, chars: 9000 };

/** The start of a mention or a broadcast. `<!DOCTYPE` and `<!--` are neither. */
const CONTROL_TOKEN = /<(?=[@#]\w|!(?:channel|here|everyone|group|subteam|date))/gi;
/** Slack may make a broadcast of the bare word. */
const BARE_BROADCAST = /(?<![a-z\d])@(?=(?:channel|here|everyone)(?![a-z\d]))/gi;

/** Plain text that cannot ping or hide a link in mrkdwn. mrkdwn has no escape for its style marks. */
export function escapeSlackText(text: string): string {
  return escapeHtml(breakBroadcasts(text));
}

/** Standard Markdown, as a `markdown` block or a stream takes it. */
export const renderMarkdown = (blocks: Block[]): string =>
  joinBlocks(blocks, MARKDOWN_MARGINS, (block) =>
    block.type === 'table' ? renderTable(block) : renderBlock(block, BLOCKS),
  );

/** Code has no escapes, and Slack does not promise to leave a token in it alone. */
export const breakTokens = (code: string): string => code.replace(CONTROL_TOKEN, `<${ZERO_WIDTH_SPACE}`);

/** The table itself if Slack can show it, otherwise the same as text. */
export function fitTable(table: Table): Block[] {
  const fits =
    table.rows.length <= TABLE_LIMITS.rows &&
    table.alignRight.length <= TABLE_LIMITS.columns &&
    renderTable(table).length <= TABLE_LIMITS.chars;
  return fits ? [table] : tableAsText(table);
}

const BLOCKS: BlockSyntax = {
  text: (spans) => escapeLineStarts(renderInline(spans).trim()),
  heading({ level, spans }) {
    // Slack makes a header block of it, which is short and holds no links.
    const fits = textOf(spans).length <= MAX_HEADER_CHARS && !spans.some((span) => span.link);
    return fits ? `${'#'.repeat(level)} ${renderLine(spans).replace(/#$/, '\\#')}` : undefined;
  },
  code: ({ language, text }) => codeBlock(breakTokens(text), language),
  rule: () => '---',
};

function renderTable({ rows, alignRight }: Table): string {
  // Slack refuses an empty cell. A bar ends a cell even inside code.
  const renderCell = (cell: Span[]) => renderLine(cell).replace(/(?<!\\)\|/g, '\\|') || '–';
  const lines = rows.map((row) => row.map(renderCell));
  const underline = alignRight.map((right) => (right ? '--:' : '---'));
  return lines
    .toSpliced(1, 0, underline)
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

const renderLine = (spans: Span[]): string =>
  renderInline(spans)
    .replace(/[\r\n]/g, ' ')
    .trim();

/** Inline code with a token in it is shown as text, which can be escaped without changing what people copy. */
function renderInline(spans: Span[]): string {
  const safe = codeAsText(spans, (code) => code.search(CONTROL_TOKEN) >= 0);
  return renderSpans(safe, SYNTAX);
}

const breakBroadcasts = (text: string): string => text.replace(BARE_BROADCAST, `@${ZERO_WIDTH_SPACE}`);

const SYNTAX: InlineSyntax = {
  text({ text, code }, next) {
    if (code) return inlineCode(text);
    // Slack looks for its tokens before it reads backslashes.
    const escaped = escapeInline(breakBroadcasts(text)).replace(/\\(.)/g, (pair, mark) =>
      '&<>'.includes(mark) ? escapeHtml(mark) : pair,
    );
    // An exclamation mark would make an image of the link after it.
    return next?.link ? escaped.replace(/!$/, '\\!') : escaped;
  },
  style(style, inner) {
    // A mark between full-width punctuation and a letter would be shown, so the punctuation stays outside.
    const [, opening = '', core = inner, closing = ''] =
      /^([「『（【“]?)(\S.*?)(?<=\S)([。，：；！？」』）】”]?)$/s.exec(inner) ?? [];
    return opening + MARKDOWN_MARKS[style] + core + MARKDOWN_MARKS[style] + closing;
  },
  link: ({ href }, inner) => `[${inner.replace(/[\r\n]/g, ' ')}](${href})`,
};
