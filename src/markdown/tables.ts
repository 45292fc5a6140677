import stringWidth from 'fast-string-width';
import { type Block, type FlowBlock, inBold, mergeSpans, type Span, type Table, textOf } from './blocks.ts';

/** About what a phone shows of a code block before it wraps. */
const PHONE_COLUMNS = 44;
/** Longer headings are shown once rather than with every value. */
const MAX_LABEL_CHARS = 60;
const GUTTER = '  ';

/** For a platform without tables. */
export function withoutTables(blocks: Block[], maxColumns = PHONE_COLUMNS): FlowBlock[] {
  return blocks.flatMap((block) => (block.type === 'table' ? tableAsText(block, maxColumns) : block));
}

/** Aligned columns in a code block. A table that is too wide, or has links to keep alive, gets a paragraph a row. */
export function tableAsText(table: Table, maxColumns = PHONE_COLUMNS): FlowBlock[] {
  const { rows, alignRight, ...position } = table;
  const hasLinks = rows.some((row) => row.some((cell) => cell.some((span) => span.link)));
  const text = hasLinks ? undefined : aligned(table, maxColumns);
  if (text) return [{ ...position, type: 'code', language: '', text }];
  return records(rows)
    .filter((spans) => spans.length > 0)
    .map((spans) => ({ ...position, type: 'text', spans: mergeSpans(spans) }));
}

function aligned({ rows, alignRight }: Table, maxColumns: number): string | undefined {
  const widths = alignRight.map(() => 1);
  const cells: { text: string; width: number }[][] = [];
  for (const row of rows) {
    const measured = row.map((cell, column) => {
      const text = textOf(cell).replace(/[\t\n]/g, ' ');
      const width = stringWidth(text);
      widths[column] = Math.max(widths[column] ?? 0, width);
      return { text, width };
    });
    if (widths.reduce((sum, width) => sum + GUTTER.length + width) > maxColumns) return undefined;
    cells.push(measured);
  }
  const lines = cells.map((row) =>
    row
      .map(({ text, width }, column) => {
        const padding = ' '.repeat((widths[column] ?? 0) - width);
        return alignRight[column] ? padding + text : text + padding;
      })
      .join(GUTTER)
      .trimEnd(),
  );
  return lines.toSpliced(1, 0, widths.map((width) => '-'.repeat(width)).join(GUTTER)).join('\n');
}

function records([header = [], ...body]: Span[][][]): Span[][] {
  const isLabel = (cell: Span[], column: number) =>
    textOf(cell).length <= MAX_LABEL_CHARS &&
    !cell.some((span) => span.link) &&
    body.some((row) => row[column]?.length);
  if (!header.every(isLabel)) return [header.map(inBold), ...body].map((row) => joined(row, ' | '));
  return body.map((row) => {
    const lines = row.flatMap((cell, column) => {
      const label = header[column] ?? [];
      if (cell.length === 0) return [];
      return [label.length > 0 ? [...label, { text: ': ' }, ...cell] : cell];
    });
    return joined(
      lines.map((line, index) => (index === 0 ? inBold(line) : line)),
      '\n',
    );
  });
}

const joined = (items: Span[][], separator: string): Span[] =>
  items.flatMap((item, index) => (index === 0 ? item : [{ text: separator }, ...item]));
