// Knowledge at its largest, measured from inside the process so that the event loop's lag shows.
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { openKnowledge } from '../../dist/src/knowledge/open.js';
import { format, percentile, scaled, table } from './support/figures.ts';
import { openRig } from './support/knowledge-rig.mjs';
import { document, random, words } from './support/text.ts';
import { elapsedMs } from './support/waits.ts';

const PARTS = 4;
const FILES_PER_PART = scaled(1000);
const PASSAGES_PER_FILE = 25;
const QUERIES = scaled(500);

/** Answers at once with arbitrary vectors, so the figures leave out the model's own time. */
async function startEmbedder(dimensions) {
  const vectors = Array.from({ length: 997 }, () =>
    JSON.stringify({ embedding: Array.from({ length: dimensions }, () => Math.round(random() * 200 - 100)) }),
  );
  const server = createServer(async (request, response) => {
    const { input } = await json(request);
    response.end(`{"data":[${input.map(() => vectors[Math.floor(random() * vectors.length)])}]}`);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  return { ERRAND_EMBEDDING_MODEL: 'openai-compatible:arbitrary', OPENAI_BASE_URL: url };
}

test.for([0, 1536])('knowledge with %i dimensions', async (dimensions) => {
  const { core, folder, teach, close } = await openRig(dimensions ? await startEmbedder(dimensions) : {});
  onTestFinished(close);
  const passagesPerPart = FILES_PER_PART * PASSAGES_PER_FILE;
  const title = `${format(PARTS * passagesPerPart)} passages, ${dimensions ? `${dimensions} dimensions` : 'words only'}`;
  const row = table(title, ['Step', 'ms', 'CPU ms', 'Event-loop lag p99, ms', 'Longest lag, ms']);

  async function measure(step, work) {
    const lag = monitorEventLoopDelay({ resolution: 1 });
    lag.enable();
    const before = process.cpuUsage();
    const ms = await elapsedMs(work);
    const { user, system } = process.cpuUsage(before);
    lag.disable();
    row(step, ms, (user + system) / 1000, lag.percentile(99) / 1e6, lag.max / 1e6);
  }

  let lastFile;
  for (let part = 1; part <= PARTS; part++) {
    const path = join(folder, `part-${part}`);
    mkdirSync(path);
    for (let file = 0; file < FILES_PER_PART; file++) {
      lastFile = document(PASSAGES_PER_FILE);
      writeFileSync(join(path, `${file}.md`), lastFile);
    }
    await measure(`Ingest up to ${format(part * passagesPerPart)}`, () => teach('main', path));
  }

  const restarted = openKnowledge(core);
  const lastWords = lastFile.split(' ').slice(-8).join(' ');
  await measure('The first question after a restart', () => restarted.search('main', lastWords, 5));
  await measure('The rest of the index', restarted.prepare);
  await restarted.close();

  const times = [];
  await measure(`${QUERIES} searches`, async () => {
    while (times.length < QUERIES) times.push(await elapsedMs(() => core.knowledge.search('main', words(10), 5)));
  });
  row('One search, median', percentile(times, 0.5));
  row('One search, p95', percentile(times, 0.95));

  const extra = join(folder, 'extra.md');
  writeFileSync(extra, 'Quokkas are refunded within a fortnight.');
  await measure('Check all files, add one and find it', async () => {
    await teach('main', extra);
    expect(JSON.stringify(await core.knowledge.search('main', 'quokkas fortnight', 5))).toContain('Quokkas');
  });
});
