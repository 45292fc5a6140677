// Measures search on public data, and fails unless it beats plain BM25 on every set. Run it after the build.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createIndex } from '../dist/src/search/search-index.js';
import { termsOf } from '../dist/src/search/terms.js';
import { createToolSearch } from '../dist/src/search/tool-search.js';

const CUTOFF = 10;

// The baselines are nDCG@10 of BM25 (k1 1.2, b 0.75), with Porter stemming and stop words for English
// and Intl.Segmenter for Chinese.
const SETS = [
  { folder: 'knowledge/scifact', baseline: 0.695, open: openDocuments },
  { folder: 'knowledge/xquad/en', baseline: 0.964, open: openDocuments },
  { folder: 'knowledge/xquad/de', baseline: 0.915, open: openDocuments },
  { folder: 'knowledge/xquad/zh', baseline: 0.96, open: openDocuments },
  { folder: 'tools/livemcpbench', baseline: 0.311, open: openTools },
  { folder: 'tools/livemcpbench', baseline: 0.583, open: openTools, field: 'steps' },
];

const readRecords = (folder, prefix) =>
  readdirSync(folder)
    .filter((file) => file.startsWith(prefix) && file.endsWith('.jsonl'))
    .sort()
    .flatMap((file) => readFileSync(join(folder, file), 'utf8').trim().split('\n'))
    .map((line) => JSON.parse(line));

function openDocuments(folder) {
  const index = createIndex();
  for (const { id, title, text } of readRecords(folder, 'docs')) {
    index.add(id, [{ terms: termsOf(title), weight: 2 }, { terms: termsOf(text) }]);
  }
  return (query) => index.search(query, CUTOFF).map(({ item }) => item);
}

function openTools(folder) {
  const tools = readRecords(folder, 'tools').map(({ name, description, inputSchema, _meta }) => ({
    id: name,
    name: `${_meta.server}__${name}`,
    description: description ?? '',
    inputSchema,
  }));
  const search = createToolSearch(tools);
  return (query) => search(query, CUTOFF).map(({ id }) => id);
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const gainAt = (rank) => 1 / Math.log2(rank + 2);

/** Servers may share a tool's name, which then earns its gain only once. */
function ndcg(found, relevant) {
  const wanted = [...new Set(relevant)];
  const ranks = wanted.map((id) => found.indexOf(id)).filter((rank) => rank >= 0);
  return sum(ranks.map(gainAt)) / sum(wanted.slice(0, CUTOFF).map((_, rank) => gainAt(rank)));
}

const [data] = process.argv.slice(2);
if (!data) {
  console.error('Usage: node .ci/search-quality.mjs DATA_FOLDER');
  process.exit(2);
}

console.log(`${'Set and query field'.padEnd(28)}nDCG@10  BM25`);
for (const { folder, baseline, open, field = 'text' } of SETS) {
  const search = open(join(data, folder));
  const queries = readRecords(join(data, folder), 'queries');
  const score =
    sum(queries.map((query) => ndcg(search([query[field]].flat().join('\n')), query.relevant))) / queries.length;
  const isBeaten = score > baseline;
  console.log(
    `${`${folder} ${field}`.padEnd(28)}${score.toFixed(3)}    ${baseline.toFixed(3)}${isBeaten ? '' : '  not beaten'}`,
  );
  if (!isBeaten) process.exitCode = 1;
}
