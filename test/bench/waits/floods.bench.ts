// How long everyone else waits while one person, or one tool server, keeps Errand busy.
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished, test } from 'vitest';
import { startToolServer } from '../../fakes/tool-server.ts';
import { gate } from '../../support/deployment.ts';
import { sizes } from '../support/figures.ts';
import { deployOnRig, PACED } from '../support/rig.ts';
import { elapsedMs, stopwatch } from '../support/waits.ts';

const BETWEEN_TURNS_MS = 100;
const BETWEEN_ARRIVALS_MS = 20;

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

  const during = (label, size, note) => time(label, size, bystander, { runs: 10, warmUps: 0, withCpu: false, note });
  return { rig, during };
}

test('floods', async () => {
  const { rig, during } = await setUp("Other people's turns during one person's flood, with a paced model");
  async function flood(label, count, options) {
    const turns = Array.from({ length: count }, () => rig.ask({ ...options, ...PACED }));
    await Promise.all(turns.map((turn) => turn.acknowledged));
    await during(label, count, () => `${turns.filter((turn) => !turn.answeredAt).length} were still open afterwards`);
    return turns;
  }

  for (const count of sizes(50)) {
    const turns = await flood('Messages in as many threads', count, { person: `UWIDE${count}` });
    await Promise.all(turns.map((turn) => turn.answered));
  }
  // One thread's turns run in order, so these would take minutes to end, and are left behind.
  for (const count of sizes(50)) {
    const [{ thread }] = await rig.run(1, 1);
    await flood('Messages in one thread', count, { person: `UDEEP${count}`, thread });
  }
});

test('a server that hangs', async () => {
  let recovery;
  const server = await startToolServer({
    tools: { track_parcel: { run: () => recovery.opened.then(() => 'Found.') } },
  });
  onTestFinished(server.close);
  const { rig, during } = await setUp("Other people's turns while one tool server hangs", (config) => {
    config.servers.parcels = { url: server.url };
    config.bots.main.tools['parcels/track_parcel'] = { confirm: false, readOnly: true };
  });
  for (const count of sizes(30)) {
    recovery = gate();
    // They come one by one, as from many people, since a burst would share its jobs.
    for (let sent = 0; sent < count; sent++) {
      await Promise.all([rig.ask({ tool: 'track_parcel' }).acknowledged, sleep(BETWEEN_ARRIVALS_MS)]);
    }
    await during('Turns that call it', count);
    recovery.open();
  }
});
