// Ingestion, search and restart at scale, on generated text. After the build:
//   node test/bench/knowledge.mjs [PASSAGES] [EMBEDDING_DIMENSIONS]
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { openKnowledge } from '../../dist/src/knowledge/open.js';
import { openRig } from './knowledge-rig.mjs';

const [passages = 100_000, dimensions] = process.argv.slice(2).map(Number);
const STEPS = 4;
const PASSAGES_PER_FILE = 25;
const WORDS_PER_PASSAGE = 120;
const VOCABULARY = 200_000;
const QUERIES = 500;

let seed = 1;
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}
const COMMON = 'the of and to a in is that for it with as on be at by this from or are'.split(' ');
const SYLLABLES = [...'bcdfghklmnprstvw'].flatMap((consonant) => [...'aeiou'].map((vowel) => consonant + vowel));
const syllable = () => SYLLABLES[Math.floor(random() * SYLLABLES.length)];
const invented = Array.from({ length: VOCABULARY }, () => Array.from({ length: 2 + random() * 3 }, syllable).join(''));
const vocabulary = [...COMMON, ...invented];
/** By Zipf's law, as in real text. */
const words = (count) =>
  Array.from({ length: count }, () => vocabulary[Math.floor(VOCABULARY ** random()) - 1]).join(' ');

/** Answers at once with arbitrary vectors, so the figures leave out the model's own time. */
async function startEmbedder() {
  const vectors = Array.from({ length: 997 }, () =>
    JSON.stringify({ embedding: Array.from({ length: dimensions }, () => Math.round(random() * 200 - 100)) }),
  );
  const server = createServer(async (request, response) => {
    const { input } = JSON.parse(Buffer.concat(await request.toArray()));
    response.end(`{"data":[${input.map(() => vectors[Math.floor(random() * vectors.length)])}]}`);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  return { ERRAND_EMBEDDING_MODEL: 'openai-compatible:arbitrary', OPENAI_BASE_URL: url };
}

const cpuMs = (since) => Object.values(process.cpuUsage(since)).reduce((sum, part) => sum + part) / 1000;

async function measure(label, work) {
  const lag = monitorEventLoopDelay({ resolution: 1 });
  lag.enable();
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  const note = (await work()) ?? '';
  const took = `${Math.round(performance.now() - start)} ms (${Math.round(cpuMs(cpu))} of CPU)`.padStart(25);
  const lags = `p99 ${Math.round(lag.percentile(99) / 1e6)} ms, longest ${Math.round(lag.max / 1e6)} ms`;
  lag.disable();
  console.log(`${label.padEnd(34)}${took}   event-loop lag ${lags}   ${note}`);
}

const rig = await openRig(dimensions ? await startEmbedder() : {});
const { knowledge } = rig.core;

let lastText;
for (let step = 1; step <= STEPS; step++) {
  const folder = join(rig.folder, `part-${step}`);
  mkdirSync(folder);
  for (let file = 0; file < passages / STEPS / PASSAGES_PER_FILE; file++) {
    const sections = Array.from({ length: PASSAGES_PER_FILE }, () => `## ${words(3)}\n\n${words(WORDS_PER_PASSAGE)}.`);
    lastText = sections.at(-1).split('\n\n')[1];
    writeFileSync(join(folder, `${file}.md`), `# ${words(4)}\n\n${sections.join('\n\n')}`);
  }
  await measure(`Ingest part ${step} of ${STEPS}`, async () => {
    const total = await rig.teach('main', folder);
    await knowledge.prepare();
    return `${total} passages in all`;
  });
}

const restarted = openKnowledge(rig.core);
await measure('First question after a restart', async () => {
  return `found: ${(await restarted.search('main', lastText.split(' ').slice(-8).join(' '), 5))[0]?.text === lastText}`;
});
await measure('The rest of the index', restarted.prepare);
await restarted.close();

const times = { elapsed: [], 'of CPU': [] };
for (let count = 0; count < QUERIES; count++) {
  const [query, start, cpu] = [words(10), performance.now(), process.cpuUsage()];
  await knowledge.search('main', query, 5);
  times.elapsed.push(performance.now() - start);
  times['of CPU'].push(cpuMs(cpu));
}
for (const [kind, list] of Object.entries(times)) {
  const percentile = (part) => list.sort((a, b) => a - b)[Math.floor(part * QUERIES)].toFixed(1);
  console.log(`Search: p50 ${percentile(0.5)} ms, p95 ${percentile(0.95)} ms ${kind}`);
}

const extra = join(rig.folder, 'extra.md');
writeFileSync(extra, 'Quokkas are refunded within a fortnight.');
await measure('Check all files, add one, find it', async () => {
  await rig.teach('main', extra);
  return `${(await knowledge.search('main', 'quokkas fortnight', 1))[0]?.title}`;
});
await rig.close();
