// How long everyone else waits while one person, or one tool server, keeps Errand busy.
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished, test } from 'vitest';
import { startToolServer } from '../../fakes/tool-server.ts';
import { gate } from '../../support/deployment.ts';
import { format, sizes } from '../support/figures.ts';
import { deployOnRig, PACED } from '../support/rig.ts';
import { elapsedMs, stopwatch } from '../support/waits.ts';

const BETWEEN_TURNS_MS = 100;

async function setUp(title, configure) {
  const errand = await deployOnRig({ configure });
  const time = await stopwatch(title, errand);
  const rig = errand.platform;
  await rig.run(200, 10);

  async function bystander() {
    await sleep(BETWEEN_TURNS_MS);
    return elapsedMs(() => rig.run(1, 1));
  }
  await time('With nothing else going on', 0, bystander, { withCpu: false });

  /** Times other people's turns once `count` of these are in. Returns those, answered or not. */
  async function during(label, count, options) {
    const turns = Array.from({ length: count }, () => rig.ask(options));
    await Promise.all(turns.map((turn) => turn.acknowledged));
    const note = () => `${format(turns.filter((turn) => !turn.answeredAt).length)} of them were still open afterwards`;
    await time(label, count, bystander, { runs: 10, warmUps: 0, withCpu: false, note });
    return turns;
  }
  return { rig, during };
}

const allAnswered = (turns) => Promise.all(turns.map((turn) => turn.answered));

test('floods', async () => {
  const { rig, during } = await setUp("Other people's turns during one person's flood, with a paced model");
  for (const count of sizes(50)) {
    await allAnswered(await during('Messages in as many threads', count, { person: `UWIDE${count}`, ...PACED }));
  }
  // One thread's turns run in order, so these would take minutes to end, and are left behind.
  for (const count of sizes(50)) {
    const [{ thread }] = await rig.run(1, 1);
    await during('Messages in one thread', count, { person: `UDEEP${count}`, thread, ...PACED });
  }
});

test('a server that hangs', async () => {
  let recovery;
  const run = ({ id }) => recovery.opened.then(() => `Its receipt is RCPT${id}X.`);
  const server = await startToolServer({ tools: { track_parcel: { run } } });
  onTestFinished(server.close);
  const { during } = await setUp("Other people's turns while one tool server hangs", (config) => {
    config.servers.parcels = { url: server.url };
    config.bots.main.tools['parcels/track_parcel'] = { confirm: false, readOnly: true };
  });
  for (const count of sizes(50)) {
    recovery = gate();
    await during('Turns that call it', count, { tool: 'track_parcel' });
    recovery.open();
  }
});
