import { expect, test, vi } from 'vitest';
import { calls } from '../../fakes/model.ts';
import { startFakeSlack } from '../../fakes/slack.ts';
import { asAdmin } from '../../mcp/clients.ts';
import { deploy, report } from '../../support/deployment.ts';
import { scaled } from '../support/figures.ts';
import { storeRecords } from '../support/records.ts';
import { appears, ONCE, soon, stopwatch } from '../support/waits.ts';

const FEW = { runs: 3, warmUps: 1 };

/** Each with words that its reply must hold. */
const COMMANDS = {
  help: 'help',
  pending: 'no open requests',
  usage: 'By tool',
  'usage days=366': 'By tool',
  audit: 'newest',
  'audit person=slack:U7': 'newest',
  'audit tool=orders/tool_7 outcome=failed': 'newest',
  'audit outcome=unknown': 'No record',
  'audit person=slack:UABSENT': 'No record',
  conversations: 'slack:C',
  'conversations channel=slack:C7': 'slack:C7',
  'conversations channel=slack:CABSENT': 'No',
};
const PAGES = [
  'overview',
  'conversations',
  'conversations/read?id=slack:C1:1',
  'requests',
  'audit',
  'bots',
  'bots/main/tools',
];

async function consoleCookie(errand) {
  const [link] = (await asAdmin(errand, 'console')).buttons;
  const headers = { origin: errand.url };
  const signedIn = await fetch(link.url, { method: 'POST', headers, body: new URLSearchParams(), redirect: 'manual' });
  return signedIn.headers.get('set-cookie').split(';')[0];
}

test('many records', async () => {
  const errand = await deploy({
    startPlatform: () => startFakeSlack({ mode: 'http' }),
    configure: (_config, { options, url }) => Object.assign(options.env, { ERRAND_PUBLIC_URL: url }),
  });
  const time = await stopwatch('By stored turns, each with a call; one open approval for every hundred', errand);
  await (await errand.askForRefund()).chat.button('Approve');
  const isAtRest = async () => (await errand.sql(`SELECT FROM "Conversation" WHERE "wakeAt" <= now()`)).length === 0;
  await vi.waitUntil(isAtRest, 30_000);
  const [pending] = await errand.sql('SELECT id FROM "AgentToolExecution"');
  const headers = { cookie: await consoleCookie(errand) };

  async function turn() {
    const { chat } = await errand.ask(calls(['get_order', { id: 'A1' }]), report);
    await appears(chat, 'shipped');
  }
  const command = async (line, expected) => expect((await asAdmin(errand, line)).text).toContain(expected);
  async function exportCsv() {
    const { files } = errand.platform;
    const before = files.size;
    await asAdmin(errand, 'audit export=csv');
    await soon(() => files.size > before);
  }
  async function visit(path) {
    const response = await fetch(`${errand.url}/console/${path}`, { headers });
    expect(response.status, await response.text()).toBe(200);
  }
  const daysAreSummed = async () => (await errand.sql('SELECT FROM "UsageDay" LIMIT 1')).length > 0;

  let stored = 0;
  for (const size of [scaled(100) * 1000, scaled(100) * 10_000]) {
    await errand.kill();
    await storeRecords(errand, stored, size, pending.id);
    stored = size;
    const start = () => errand.start().then(() => vi.waitUntil(daysAreSummed, 120_000));
    await time('Starting, and summing 30 days in the background', size, start, ONCE);

    await time('A turn with a tool call', size, turn, { runs: 30, warmUps: 20 });
    for (const [line, expected] of Object.entries(COMMANDS)) {
      await time(`/errand ${line}`, size, () => command(line, expected), FEW);
    }
    for (const path of PAGES) await time(`/console/${path}`, size, () => visit(path), FEW);
    await time('/errand audit export=csv, 8 MB', size, exportCsv, ONCE);
  }
});
