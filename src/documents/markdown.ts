import MarkdownIt from 'markdown-it';
import { parseDocument } from 'yaml';
import type { Document } from './document.ts';
import { type Block, outline } from './outline.ts';

const FRONT_MATTER = /^---[ \t]*\n(\w[\w-]*:[\s\S]{0,10000}?)\n---[ \t]*(?:\n|$)/;

const markdown = new MarkdownIt({ html: true });
// Only headings need their inline markup parsed.
const blocksOnly = new MarkdownIt({ html: true }).disable('inline');

/** Splits at headings and keeps the Markdown between them as written. */
export function parseMarkdown(source: string): Document {
  const [fenced = '', frontMatter = ''] = FRONT_MATTER.exec(source) ?? [];
  const body = source.slice(fenced.length);
  const lines = body.split('\n');
  const tokens = blocksOnly.parse(body, {});
  const headings = tokens.flatMap(({ type, level, tag, map }, position) => {
    if (type !== 'heading_open' || level > 0 || !map) return [];
    const heading = withoutMarkup(tokens[position + 1]?.content ?? '');
    return [{ level: Number(tag[1]), heading, start: map[0], end: map[1] }];
  });
  const blocks = [{ level: 0, heading: '', end: 0 }, ...headings].map(
    ({ level, heading, end }, next): Block => ({
      level,
      heading,
      text: lines.slice(end, headings[next]?.start).join('\n'),
    }),
  );
  const title = parseDocument(frontMatter).get('title');
  return outline(blocks, typeof title === 'string' ? title : '');
}

function withoutMarkup(inline: string): string {
  const tokens = markdown.parseInline(inline, {})[0]?.children ?? [];
  return tokens
    .map(({ type, content }) => (type === 'softbreak' ? ' ' : type === 'html_inline' ? '' : content))
    .join('');
}
