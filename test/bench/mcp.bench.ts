// npm run -s build && npx vitest bench --run test/bench/mcp.bench.ts
// Times a round trip, and prints the CPU that Errand's process spent on each one (on Linux). The model answers at once.
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { bench } from 'vitest';
import { startFakeSlack } from '../fakes/slack.ts';
import { CLIENTS, urlOf } from '../mcp/clients.ts';
import { deploy } from '../support/deployment.ts';

const ROUNDS = 300;
const PLENTY = 1e6;
const QUERY = 'How are approvals decided?';

const errand = await deploy({
  startPlatform: () => startFakeSlack({ mode: 'socket' }),
  configure(config) {
    const limits = { asksPerMinute: PLENTY, searchesPerMinute: PLENTY, botAsksPerMinute: PLENTY };
    config.limits = { messagesPerPersonPerDay: PLENTY };
    Object.assign(config.bots.main, { mcp: { access: 'url' }, limits });
    config.bots.library = { mcp: { access: 'url', search: true }, limits, knowledge: [resolve('docs')] };
  },
});
const { cue } = errand.model.script('Done.');

const threads = `/proc/${errand.processes[0].pid}/task`;
const cpuMs = () =>
  readdirSync(threads).reduce(
    (sum, id) => sum + Number.parseInt(readFileSync(`${threads}/${id}/schedstat`, 'utf8'), 10),
    0,
  ) / 1e6;

function measure(name, once, isLast = false) {
  let [before, rounds] = [0, 0];
  bench(name, () => once().then(() => void rounds++), {
    iterations: ROUNDS,
    warmupIterations: ROUNDS,
    time: 0,
    throws: true,
    setup() {
      [before, rounds] = [cpuMs(), 0];
    },
    async teardown(_task, mode) {
      if (mode !== 'run') return;
      console.log(`${name}: ${((cpuMs() - before) / rounds).toFixed(1)} ms of CPU`);
      if (isLast) await errand.close();
    },
  });
}

async function toolOf(kind, bot, name, args) {
  const client = CLIENTS[kind].create();
  await client.connect(new CLIENTS[kind].Transport(new URL(await urlOf(errand, bot))));
  return async () => {
    const result = await client.callTool({ name, arguments: args });
    if (result.isError) throw new Error(result.content[0].text);
    return result.structuredContent;
  };
}

for (const kind of ['SDK 1', 'SDK 2 in 2026']) {
  const search = await toolOf(kind, 'library', 'search', { query: QUERY });
  while ((await search()).passages.length === 0) await sleep(100);
  measure(`ask, ${kind}`, await toolOf(kind, 'main', 'ask', { question: cue }));
  measure(`search, ${kind}`, search);
}

async function chatTurn() {
  const chat = errand.platform.thread();
  await chat.say('alice', cue, { mention: 'bot' });
  while (chat.posts().length === 0) await sleep(1);
}
measure('a turn in Slack', chatTurn, true);
