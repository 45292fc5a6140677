import { test } from 'vitest';
import { format, sizes } from '../support/figures.ts';
import { deployOnRig } from '../support/rig.ts';
import { stopwatch } from '../support/waits.ts';

const RUNS = { runs: 10, warmUps: 0 };

test('long threads', async () => {
  const errand = await deployOnRig();
  const time = await stopwatch('Long threads', errand);
  const rig = errand.platform;
  await rig.run(200, 10);

  for (const messages of [0, ...sizes(50)]) {
    // Half of the messages are the bot's.
    const thread = messages > 0 ? (await rig.run(1, 1))[0].thread : undefined;
    await rig.run(messages / 2 - 1, 1, { thread });
    let last;
    const turn = async () => ([last] = await rig.run(1, 1, { thread }));
    const note = () => `a prompt of ${format(last.promptBytes / 1000)} kB`;
    await time('A turn, by earlier messages', messages, turn, { ...RUNS, note });
  }
});
