// Errand against a bot that keeps nothing. They take turns, round after round, and only ratios within a run count.
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished, test } from 'vitest';
import { CONTENDERS, installPeer } from './support/contenders.ts';
import { format, median, percentile, scaled, table } from './support/figures.ts';
import { PACED } from './support/rig.ts';
import { cpuMs, memoryMb } from './support/usage.ts';

const ROUNDS = scaled(3);
const AT_ONCE = 50;
/** Long enough for what a bot does after it has answered. */
const SETTLE_MS = 300;
const RECOVERY_MS = 15_000;

async function measure({ rig, pid, databases }, count, atOnce, pace) {
  const [cpuBefore, startedAt] = [cpuMs(pid(), ...databases), performance.now()];
  const turns = await rig.run(scaled(count), atOnce, pace);
  const seconds = (performance.now() - startedAt) / 1000;
  await sleep(SETTLE_MS);
  return {
    perSecond: turns.length / seconds,
    cpuMs: (cpuMs(pid(), ...databases) - cpuBefore) / turns.length,
    turnMs: turns.map((turn) => turn.answeredAt - turn.sentAt),
    ackMs: turns.map((turn) => turn.acknowledgedAt - turn.sentAt),
  };
}

/** Kills the bot with acknowledged turns at every stage, and starts it again. */
async function crash({ rig, kill, start }) {
  const turns = [];
  while (turns.length < scaled(100)) {
    turns.push(rig.ask({ firstTokenMs: PACED.firstTokenMs }));
    await sleep(20);
  }
  await Promise.all(turns.map((turn) => turn.acknowledged));
  await kill();
  const killedAt = performance.now();
  const inFlight = turns.filter((turn) => !turn.answeredAt);
  await start();
  await Promise.race([Promise.all(turns.map((turn) => turn.answered)), sleep(RECOVERY_MS)]);
  await sleep(SETTLE_MS);
  const lost = turns.filter((turn) => !turn.answeredAt).length;
  return {
    'Turns in flight at kill -9': inFlight.length,
    Lost: lost,
    'Answered twice': turns.filter((turn) => turn.answers.size > 1).length,
    'Seconds from the kill to the last answer':
      lost > 0 ? 'never' : (Math.max(...turns.map((turn) => turn.answeredAt)) - killedAt) / 1000,
  };
}

async function speedOf(bot) {
  await measure(bot, 500, 10);
  const serial = await measure(bot, 300, 1);
  const load = await measure(bot, 2000, AT_ONCE);
  const paced = await measure(bot, 200, AT_ONCE, PACED);
  return {
    [`Turns a second, ${AT_ONCE} at once`]: load.perSecond,
    'CPU ms a turn under that load, databases included': load.cpuMs,
    'CPU ms a turn with a paced model, databases included': paced.cpuMs,
    'Ack p99 under load, ms': percentile(load.ackMs, 0.99),
    'Median turn, one at a time, ms': median(serial.turnMs),
    'Peak memory without databases, MB': memoryMb(bot.pid()).peak,
  };
}

test('peers', async () => {
  installPeer();
  let bot;
  onTestFinished(() => bot?.close());
  const results = Object.entries(CONTENDERS).map(([name, start]) => ({ name, start, rounds: [] }));
  for (let round = 1; round <= ROUNDS; round++) {
    for (const result of results) {
      console.error(`Round ${round} of ${ROUNDS}: ${result.name}`);
      bot = await result.start();
      result.rounds.push(await speedOf(bot));
      if (round === ROUNDS) result.crash = await crash(bot);
      await bot.close();
      bot = undefined;
    }
  }

  const row = table('Against a peer', [`Median of ${ROUNDS}`, ...results.map(({ name }) => name)]);
  for (const figure of Object.keys(results[0].rounds[0])) {
    const [peer, ...ours] = results.map(({ rounds }) => median(rounds.map((round) => round[figure])));
    row(figure, peer, ...ours.map((value) => `${format(value)} (${(value / peer).toFixed(2)}x)`));
  }
  for (const figure of Object.keys(results[0].crash)) row(figure, ...results.map(({ crash }) => crash[figure]));
});
