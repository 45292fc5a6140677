import { availableParallelism, loadavg } from 'node:os';

const SCALE = Number(process.env.BENCH_SCALE ?? 1);

export const scaled = (count) => Math.ceil(count * SCALE);

/** The usual size of something, and ten times that. */
export const sizes = (usual) => [scaled(usual), scaled(usual) * 10];

export const percentile = (values, part) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * part) - 1];

export const median = (values) => percentile(values, 0.5);

export const format = (value) =>
  typeof value === 'number' ? value.toLocaleString('en', { maximumFractionDigits: value < 100 ? 1 : 0 }) : value;

/** Prints the head of a Markdown table, and returns a way to print a row. */
export function table(title, columns) {
  const row = (...cells) => console.log(`| ${columns.map((_, index) => format(cells[index] ?? '')).join(' | ')} |`);
  const machine = `Node ${process.version}, ${availableParallelism()} cores, load average ${format(loadavg()[0])}`;
  console.log(`\n\n### ${title}\n\n${machine}\n`);
  row(...columns);
  console.log(`|${'---|'.repeat(columns.length)}`);
  return row;
}
