import type { Block } from '../../src/markdown/blocks.ts';
import { parse } from '../../src/markdown/parse.ts';
import { renderPlain } from '../../src/markdown/render.ts';
import { type Format, split } from '../../src/markdown/split.ts';
import { withoutTables } from '../../src/markdown/tables.ts';
import { escapeSlackText, fitTable, renderMarkdown } from './markdown-render.ts';

export { escapeSlackText } from './markdown-render.ts';
export { slackStreamDelta } from './markdown-stream.ts';

/** `markdown` is for a `markdown` block. `plain` says the same for the message's `text`, and is already escaped. */
export type SlackPart = { markdown: string; plain: string };

/** Of Slack's 12,000 characters and 50 blocks a message, the rest is left for a context line. */
const MAX_MARKDOWN_CHARS = 11_000;
const MAX_BLOCKS = 44;
/** Slack cuts `text` off at 40,000. */
const MAX_PLAIN_CHARS = 38_000;
const MAX_URL_CHARS = 3000;
/** A message takes one table, so an answer with more than this many shows them as text instead of scattering. */
const MAX_NATIVE_TABLES = 3;

/** The messages of an answer, none if it is empty. */
export function toSlackParts(markdown: string): SlackPart[] {
  const blocks = parse(markdown, MAX_URL_CHARS);
  if (countTables(blocks) > MAX_NATIVE_TABLES) return split(withoutTables(blocks), FORMAT);
  const fitted = blocks.flatMap((block) => (block.type === 'table' ? fitTable(block) : block));
  return split(fitted, FORMAT);
}

const countTables = (blocks: Block[]): number => blocks.filter((block) => block.type === 'table').length;

/** Slack makes a block of each heading, rule, table and piece of code, and another of the text that follows it. */
const countExpanded = (blocks: Block[]): number => 2 * blocks.filter((block) => block.type !== 'text').length;

const FORMAT: Format<Block, SlackPart> = {
  render: (blocks) => ({
    markdown: renderMarkdown(blocks),
    plain: escapeSlackText(renderPlain(withoutTables(blocks))),
  }),
  limits: [
    { max: MAX_MARKDOWN_CHARS, gap: '\n> \n'.length, measure: ({ markdown }) => markdown.length },
    { max: MAX_PLAIN_CHARS, gap: '\n│ \n'.length, measure: ({ plain }) => plain.length },
    { max: MAX_BLOCKS, measure: (_part, blocks) => countExpanded(blocks) },
    { max: 1, measure: (_part, blocks) => countTables(blocks) },
  ],
};
