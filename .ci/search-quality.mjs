// Measures search on public data, and fails unless it beats plain BM25 on every set. Run it after the build.

import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createToolSearch } from '../dist/src/search/tool-search.js';
import { openRig } from '../test/bench/support/knowledge-rig.mjs';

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

/** Errand reads the set from a sitemap on this machine, so each passage names its document by its address. */
async function openDocuments(folder) {
  const pages = new Map(readRecords(folder, 'docs').map(({ id, title, text }) => [id, `# ${title}\n\n${text}`]));
  const site = createServer((request, response) => {
    const id = new URL(request.url, 'http://site').searchParams.get('id');
    if (id) return response.setHeader('content-type', 'text/markdown').end(pages.get(id));
    response.end(`<urlset>${[...pages.keys()].map((id) => `<url><loc>/page?id=${id}</loc></url>`).join('')}</urlset>`);
  }).listen(0, '127.0.0.1');
  await once(site, 'listening');
  const bot = `bot${site.address().port}`;
  await rig.teach(bot, `http://127.0.0.1:${site.address().port}/sitemap.xml#pages=${pages.size}`);
  site.close();
  return async (query) => {
    const passages = await rig.core.knowledge.search(bot, query, CUTOFF);
    return [...new Set(passages.map(({ url }) => new URL(url).searchParams.get('id')))];
  };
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

const rig = await openRig();
console.log(`${'Set and query field'.padEnd(28)}nDCG@10  BM25`);
for (const { folder, baseline, open, field = 'text' } of SETS) {
  const search = await open(join(data, folder));
  const queries = readRecords(join(data, folder), 'queries');
  const gains = [];
  for (const query of queries) gains.push(ndcg(await search([query[field]].flat().join('\n')), query.relevant));
  const score = sum(gains) / queries.length;
  const isBeaten = score > baseline;
  console.log(
    `${`${folder} ${field}`.padEnd(28)}${score.toFixed(3)}    ${baseline.toFixed(3)}${isBeaten ? '' : '  not beaten'}`,
  );
  if (!isBeaten) process.exitCode = 1;
}
await rig.close();
