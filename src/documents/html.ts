import { Parser } from 'htmlparser2';
import { UserError } from '../support/errors.ts';
import type { Document } from './document.ts';
import { type Block, outline } from './outline.ts';

const MAX_NESTING = 5000;
const HEADING = /^h[1-6]$/;
const NOT_CONTENT = /^(script|style|template|noscript|svg|iframe|nav|select)$/;
const PARAGRAPH = /^(p|pre|blockquote|table|ul|ol|dl|hr|section|article|aside|header|footer|main|figure|details)$/;
const LINE = /^(div|br|li|tr|dt|dd|caption|figcaption|summary|address)$/;
const CELL = /^t[dh]$/;
const STRUCK = /^(s|del|strike)$/;
const MAX_SPANNED_COLUMNS = 50;

/** What a reader sees on the page, split at headings, without its menus. A table row becomes one line. */
export function parseHtml(html: string): Document {
  let block: Block = { level: 0, heading: '', text: '' };
  const blocks = [block];
  let title = '';
  // What each open element is inside of.
  const outside = {
    skipped: false,
    title: false,
    heading: false,
    pre: false,
    cell: false,
    raised: false,
    struck: false,
    grid: newGrid(),
  };
  const open: (typeof outside)[] = [];
  const inside = () => open.at(-1) ?? outside;
  // Space and markers wait for the next text, so that empty elements leave nothing behind.
  let gap = '';
  let marker = '';

  function widenGap(tag: string) {
    const wanted = PARAGRAPH.test(tag) ? '\n\n' : LINE.test(tag) ? '\n' : '';
    if (wanted && inside().cell) gap ||= ' ';
    else if (wanted && gap !== '\n\n') gap = wanted;
  }

  function write(text: string) {
    const words = inside().pre ? text : text.replace(/\s+/g, ' ').trim();
    if (!inside().pre && /^\s/.test(text)) gap ||= ' ';
    if (!words) return;
    const field = inside().heading ? 'heading' : 'text';
    if (block[field]) block[field] += marker ? gap || ' ' : gap;
    // Unmarked, ten to the sixth would read 106, and an old price would run into the new one.
    const shown = inside().raised ? words.replace(/^[-−]?\d/, '^$&') : words;
    block[field] += marker + (inside().struck ? `~~${shown}~~` : shown);
    gap = !inside().pre && /\s$/.test(text) ? ' ' : '';
    marker = '';
  }

  new Parser({
    onopentag(tag, attributes) {
      if (open.length >= MAX_NESTING) throw new UserError(`its elements are nested more than ${MAX_NESTING} deep.`);
      const parent = inside();
      const skipped = parent.skipped || NOT_CONTENT.test(tag) || attributes.role === 'navigation';
      const heading = HEADING.test(tag);
      if (!skipped) {
        widenGap(tag);
        if (tag === 'li' && !parent.cell && !parent.heading) marker = '- ';
        if (tag === 'tr') {
          marker = '';
          parent.grid.startRow();
        }
        if (CELL.test(tag)) marker += '| '.repeat(parent.grid.place(attributes));
        if (heading) {
          block = { level: Number(tag[1]), heading: '', text: '' };
          blocks.push(block);
          marker = '';
        }
      }
      open.push({
        skipped,
        title: tag === 'title',
        heading: heading || parent.heading,
        pre: tag === 'pre' || parent.pre,
        cell: CELL.test(tag) || (parent.cell && tag !== 'table'),
        raised: tag === 'sup' || parent.raised,
        struck: STRUCK.test(tag) || parent.struck,
        grid: tag === 'table' ? newGrid() : parent.grid,
      });
    },
    ontext(text) {
      if (inside().skipped) return;
      if (inside().title) title += text;
      else write(text);
    },
    onclosetag(tag) {
      if (open.pop()?.skipped) return;
      widenGap(tag);
      if (tag === 'li' || tag === 'tr') marker = '';
    },
  }).end(html);
  return outline(blocks, title);
}

/** Follows a table's merged cells, so that the cells beside them stay under their own headers. */
function newGrid() {
  const takenUntilRow: number[] = [];
  let row = 0;
  let column = -1;
  return {
    startRow() {
      row++;
      column = -1;
    },
    /** How many columns the cell lies beyond the one before it. */
    place({ rowspan, colspan }: Record<string, string>): number {
      const before = column++;
      while ((takenUntilRow[column] ?? 0) > row) column++;
      const end = Math.min(column + (Number(colspan) || 1), MAX_SPANNED_COLUMNS);
      for (let taken = column; taken < end; taken++) takenUntilRow[taken] = row + (Number(rowspan) || 1);
      return column - before;
    },
  };
}
