// The commands as a shell runs them, with no server and no queue, but in this process so that each costs no start.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runCommand } from '../../src/commands/run-command.ts';
import { ingestHere, ingestIfFree } from '../../src/knowledge/ingest.ts';
import { listSources, saveUpload } from '../../src/knowledge/sources.ts';
import { createOutbound } from '../../src/net/outbound.ts';
import { openCore } from '../../src/open-core.ts';
import { readEnvironment } from '../../src/settings/environment.ts';
import { Cleanup } from '../../src/support/cleanup.ts';
import { createLog } from '../../src/support/log.ts';
import { runErrand, scratchFolder, until } from '../support/errand.ts';
import { createDatabase } from '../support/services.ts';
import { startEmbedder } from './site.ts';

const cleanup = new Cleanup();
const folder = scratchFolder();
const storage = { ERRAND_SECRET_KEY: 'ab'.repeat(32) };
let embedder;

beforeAll(async () => {
  storage.DATABASE_URL = await createDatabase();
  embedder = cleanup.add(await startEmbedder());
});
afterAll(async () => {
  await cleanup.close(console.error);
  rmSync(folder, { recursive: true });
});

async function openShell(model) {
  const embedding = model && {
    ERRAND_EMBEDDING_MODEL: model,
    OPENAI_BASE_URL: embedder.url,
    OPENAI_API_KEY: 'sk-leaky',
  };
  const env = readEnvironment({ ...storage, ...embedding });
  const outbound = cleanup.add(createOutbound({ allowHosts: [] }));
  const operator = 'terminal:operator';
  const core = { ...(await openCore({ env, log: createLog('silent'), outbound, cleanup, say() {} })), operator };
  const place = { conversation: 'terminal:1', channel: 'terminal:1', replyTo: { platform: 'terminal', chat: '1' } };
  return {
    core,
    run: (text) => runCommand(core, { id: 'terminal:1', person: { id: operator }, place, text: `knowledge ${text}` }),
    find: async (query, bot = 'main') => (await core.knowledge.search(bot, query, 5)).map(({ text }) => text),
  };
}

function write(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const REFUND = 'A refund takes a week.';
const POLICY = `# Policy\n\n## One\n\n${REFUND}\n\n## Two\n\nAsk for a holiday with form HR-7731.`;

test('a shell reads a relative path at once, and the export names it in full', async () => {
  const path = write('policy.md', POLICY);
  const cli = (...args) => runErrand(args, { cwd: folder, env: storage });
  expect((await cli('knowledge', 'add', 'policy.md')).stdout).toContain('ready, 2 passages');
  expect((await cli('config', 'export')).stdout).toContain(`- ${path}`);
});

test('a file with no text is refused and leaves nothing behind', async () => {
  const { core, run } = await openShell();
  const reply = await run(`add ${write('blank.txt', ' \n--\n')}`);
  expect([reply.failed, reply.markdown]).toEqual([true, expect.stringContaining('it has no text')]);
  expect((await core.settings.current()).bots.main.knowledge).toEqual([join(folder, 'policy.md')]);
});

test('a bot that is deleted and made again while no worker runs starts with nothing', async () => {
  const { core, find } = await openShell();
  await core.settings.change('test', ({ bots }) => (bots.deals = {}));
  await saveUpload(core, { bot: 'deals', name: 'plans.txt', data: Buffer.from('The merger is in March.') });
  await ingestIfFree(core, (await listSources(core, 'deals'))[0].id, new AbortController().signal);
  await until(async () => expect(await find('merger', 'deals')).toHaveLength(1));

  await core.settings.change('test', ({ bots }) => delete bots.deals);
  await core.settings.change('test', ({ bots }) => (bots.deals = {}));
  expect([await find('merger', 'deals'), await listSources(core, 'deals')]).toEqual([[], []]);
});

test("a source that a start and that process's worker take up at once is stored once", async () => {
  const { core } = await openShell();
  await core.settings.change('test', ({ bots }) => (bots.twice = {}));
  await saveUpload(core, { bot: 'twice', name: 'prices.txt', data: Buffer.from('Tea costs two pounds.') });
  const [{ id }] = await listSources(core, 'twice');
  await Promise.all([ingestIfFree(core, id, new AbortController().signal), ingestHere(core, id)]);
  expect(await listSources(core, 'twice')).toMatchObject([{ state: 'ready', documents: 1 }]);
});

test('an embedding model adds matches by meaning, keeps those by words, and finds nothing that is unrelated', async () => {
  const { run, find } = await openShell('openai-compatible:first');
  expect(await find('Can I get my money back?')).toEqual([]);
  await run('refresh');
  await until(async () => expect(await find('Can I get my money back?')).toEqual([REFUND]));
  expect(await find('HR-7731')).toEqual([expect.stringContaining('HR-7731')]);
  expect(await find('Who won the match?')).toEqual([]);
});

test("another model embeds everything again, once, and never uses the old one's vectors", async () => {
  const { run, find } = await openShell('openai:second');
  expect((await run('list')).markdown).toContain('0 of them embedded');
  expect(await find('money back')).toEqual([]);
  await run('refresh');
  await run('refresh');
  await until(async () => expect(await find('money back')).toEqual([REFUND]));
  expect(embedder.embedded.filter((text) => text.startsWith('second') && text.includes(REFUND))).toHaveLength(1);
});

test('a passage that the model rejects is found by its words, and holds up no other', async () => {
  const { run, find } = await openShell('openai:second');
  const menu =
    '## One\n\nThe stew is indigestible.\n\n## Two\n\nSoup is served.\n\n## Three\n\nThe cook is on holiday.';
  expect((await run(`add ${write('menu.md', menu)}`)).markdown).toContain('ready, 3 passages.');
  await until(async () => expect(await find('time off')).toContain('The cook is on holiday.'));
  expect(await find('stew')).toContain('The stew is indigestible.');
});

test.for([401, 400])(
  'while the embedder answers all with %i, sources are still read and found by their words',
  async (status) => {
    const { run, find } = await openShell('openai:second');
    embedder.failsWith = status;
    const { markdown } = await run(`add ${write(`${status}.txt`, `Lot ${status} is free.`)}`);
    expect(markdown).toContain('ready, 1 passage, 0 of them embedded');
    expect([await find(`${status}`), await find('refunds')]).toEqual([[`Lot ${status} is free.`], [REFUND]]);
  },
);

test("the demo bot answers from Errand's docs with no model", async () => {
  const env = { ...storage, DATABASE_URL: await createDatabase() };
  const { stdout } = await runErrand(['chat'], { cwd: folder, env }, 'What is the page limit of a sitemap?\n');
  expect(stdout).toContain('pages=');
});
