import { expect, test } from 'vitest';
import { deployOnRig } from '../support/rig.ts';
import { elapsedMs, stopwatch } from '../support/waits.ts';

const RUNS = { runs: 3, warmUps: 0, withCpu: false };

test('starting', async () => {
  const errand = await deployOnRig();
  const time = await stopwatch('Starting', errand);

  for (const args of [['--version'], ['--help'], ['bot', 'list']]) {
    const run = async () => expect(await errand.cli(args)).toMatchObject({ code: 0 });
    await time(`errand ${args.join(' ')}`, '', run, RUNS);
  }

  async function restart(env) {
    await errand.processes.pop().end();
    return elapsedMs(() => errand.start([], env).then(() => errand.platform.run(1, 1)));
  }
  const privately = (folder) => restart({ DATABASE_URL: '', ERRAND_DATA_DIR: folder });
  let folders = 0;
  await time('errand start to the first answer', 'DATABASE_URL', () => restart(), RUNS);
  await time('errand start to the first answer', 'a new private database', () => privately(`data${++folders}`), RUNS);
  await time('errand start to the first answer', 'the same again', () => privately(`data${folders}`), RUNS);
  // Only a polite stop ends the private database.
  await errand.processes.pop().end();
});
