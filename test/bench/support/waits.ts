// Times what a person waits for, with the CPU that it cost. The model and the tools take no time unless a row says so.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, vi } from 'vitest';
import { median, scaled, table } from './figures.ts';
import { cpuMs, databasePids } from './usage.ts';

/** Lets what follows an answer finish, so that its CPU is counted with it. */
const SETTLE_MS = 50;

export const soon = (check) => vi.waitUntil(check, { interval: 1, timeout: 300_000 });

export const appears = (chat, text) => soon(() => chat.posts().some((post) => post.text.includes(text)));

export async function elapsedMs(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** Closes the deployment with the test, and returns a way to measure a row of its table. */
export async function stopwatch(title, errand) {
  onTestFinished(async () => {
    await errand.close();
    expect([...(errand.platform.violations ?? []), ...errand.model.violations]).toEqual([]);
  });
  const databases = await databasePids(errand);
  const usage = () => [cpuMs(...errand.processes.map(({ pid }) => pid)), cpuMs(...databases)];
  const row = table(title, ['Wait', 'Size', 'Median ms', 'Slowest ms', 'Errand CPU ms', 'Database CPU ms', 'Note']);

  /** `work` may return its own milliseconds, when only a part of it is the wait. The CPU is that of one whole run. */
  return async function time(wait, size, work, { runs = 15, warmUps = 2, withCpu = true, note } = {}) {
    for (let count = 0; count < warmUps; count++) await work();
    await sleep(SETTLE_MS);
    const [before, times] = [usage(), []];
    while (times.length < scaled(runs)) {
      let own;
      const whole = await elapsedMs(async () => (own = await work()));
      times.push(typeof own === 'number' ? own : whole);
    }
    await sleep(SETTLE_MS);
    const cpu = usage().map((used, index) => (withCpu ? (used - before[index]) / times.length : ''));
    row(wait, size, median(times), Math.max(...times), ...cpu, await note?.());
  };
}

export const ONCE = { runs: 1, warmUps: 0 };
