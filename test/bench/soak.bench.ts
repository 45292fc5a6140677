// Memory and speed should stay flat. Only the records of turns and calls should grow.
import { onTestFinished, test } from 'vitest';
import { scaled, table } from './support/figures.ts';
import { deployOnRig } from './support/rig.ts';
import { cpuMs, databasePids, memoryMb } from './support/usage.ts';

const STEPS = 10;
const TURNS_PER_STEP = scaled(10_000);

const TABLES = `
  SELECT relname AS name, n_live_tup::int AS rows, pg_total_relation_size(relid) / 1e6::float8 AS mb
  FROM pg_stat_user_tables ORDER BY mb DESC`;

test('soak', async () => {
  const errand = await deployOnRig();
  onTestFinished(errand.close);
  const [{ pid }] = errand.processes;
  const pids = [pid, ...(await databasePids(errand))];

  const row = table('A long run', ['Turns', 'Turns a second', 'CPU ms a turn', 'Memory MB', 'Peak MB', 'Tables MB']);
  for (let step = 1; step <= STEPS; step++) {
    const [cpuBefore, startedAt] = [cpuMs(...pids), performance.now()];
    await errand.platform.run(TURNS_PER_STEP, 50);
    const perSecond = (1000 * TURNS_PER_STEP) / (performance.now() - startedAt);
    const cpu = (cpuMs(...pids) - cpuBefore) / TURNS_PER_STEP;
    const { now, peak } = memoryMb(pid);
    const stored = (await errand.sql(TABLES)).reduce((sum, { mb }) => sum + mb, 0);
    row(step * TURNS_PER_STEP, perSecond, cpu, now, peak, stored);
  }

  await errand.sql('ANALYZE');
  const tableRow = table('The largest tables afterwards', ['Table', 'Rows', 'MB with indexes']);
  for (const { name, rows, mb } of await errand.sql(`${TABLES} LIMIT 8`)) tableRow(name, rows, mb);
});
