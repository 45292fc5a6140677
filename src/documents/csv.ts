import Papa from 'papaparse';
import { UserError } from '../support/errors.ts';
import { checkTextLength, type Document, toLabel } from './document.ts';

/** Excel's way to name the delimiter, on a first line of its own. */
const DELIMITER_LINE = /^sep=(.)\n/i;
const DELIMITERS = ['\t', ';', ',', '|'];
const SAMPLE_ROWS = 50;

const filled = (row: string[]) => row.filter(Boolean);

/** Each row becomes a line that names its columns, so it makes sense in any passage. Values stay as written. */
export function parseCsv(source: string): Document {
  const { data, errors } = Papa.parse<string[]>(source.replace(DELIMITER_LINE, ''), {
    delimiter: DELIMITER_LINE.exec(source)?.[1] ?? likeliestDelimiter(source),
    skipEmptyLines: 'greedy',
    transform: (cell) => cell.replace(/\s+/g, ' ').trim(),
  });
  // After a stray quote, the parser takes the rows up to the next one for a single cell.
  const unclosed = errors.find(({ type }) => type === 'Quotes');
  if (unclosed)
    throw new UserError(`a quote in row ${(unclosed.row ?? 0) + 1} is never closed at the end of its cell.`);

  // Titles and notes may stand above the header, which is the first row to fill most of the columns.
  const width = data.reduce((widest, row) => Math.max(widest, filled(row).length), 0);
  const headerAt = data.findIndex((row) => filled(row).length > width / 2);
  const names = data[headerAt]?.map(toLabel) ?? [];
  let characters = 0;
  const lines = data.map((row, position) => {
    const named = (cell: string, column: number) => (cell && names[column] ? `${names[column]}: ${cell}` : cell);
    const line = filled(position > headerAt ? row.map(named) : row).join(' | ');
    characters += line.length;
    checkTextLength(characters);
    return line;
  });
  return { sections: [{ text: lines.join('\n') }], warnings: [] };
}

/** The one that splits the most rows to the same width. The parser's own guess fails on a title above the header. */
function likeliestDelimiter(source: string): string | undefined {
  const scores = DELIMITERS.map((delimiter) => {
    const { data } = Papa.parse<string[]>(source, { delimiter, preview: SAMPLE_ROWS });
    const widths = data.map((row) => row.length).filter((width) => width > 1);
    return Math.max(0, ...widths.map((width) => widths.filter((other) => other === width).length));
  });
  return DELIMITERS[scores.indexOf(Math.max(...scores))];
}
