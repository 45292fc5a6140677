import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'vitest';
import { startFakeDiscord } from '../../fakes/discord.ts';
import { calls } from '../../fakes/model.ts';
import { startFakeSlack } from '../../fakes/slack.ts';
import { startFakeTelegram } from '../../fakes/telegram.ts';
import { deploy } from '../../support/deployment.ts';
import { markdown } from '../support/text.ts';
import { appears, elapsedMs, soon, stopwatch } from '../support/waits.ts';

const PLATFORMS = {
  Slack: () => startFakeSlack({ mode: 'http' }),
  Discord: startFakeDiscord,
  Telegram: startFakeTelegram,
};
const LAST_WORD = 'Farewell';
/** Long enough for progress to be shown and updated. */
const STREAM_MS = 2000;
const BURSTS = 50;

/** Pieces of about a token, spread over `STREAM_MS`. */
async function* trickle(text, onEnd) {
  const pieces = text.match(/.{1,5}/gs);
  for (let burst = 0; burst < BURSTS; burst++) {
    await sleep(STREAM_MS / BURSTS);
    yield* pieces.splice(0, Math.ceil(pieces.length / (BURSTS - burst)));
  }
  onEnd();
}

test.for(Object.keys(PLATFORMS))('%s', async (name) => {
  const errand = await deploy({ startPlatform: () => PLATFORMS[name]() });
  const time = await stopwatch(name, errand);

  async function turn(answer) {
    const { chat } = await errand.ask(calls(['get_order', { id: 'A1' }]), answer);
    // An answer of too many messages comes as a file.
    const isEnd = ({ text, files }) => text.includes(LAST_WORD) || files.length > 0;
    await soon(() => chat.posts().some(isEnd));
  }

  async function streamedTurn(text) {
    let endedAt;
    await turn({ chunks: trickle(text, () => (endedAt = performance.now())) });
    return performance.now() - endedAt;
  }

  for (const characters of [200, 2000, 20_000]) {
    const answer = () => markdown(characters) + LAST_WORD;
    await time('A turn with a tool call', characters, () => turn(answer()), { warmUps: 5 });
    await time('Streamed for 2 s, from the last token', characters, () => streamedTurn(answer()), {
      runs: 2,
      warmUps: 0,
    });
  }

  await time("From a click to the tool's start", 1, async () => {
    let start;
    const started = new Promise((resolve) => (start = resolve));
    const { chat } = await errand.askForRefund(() => start());
    const approve = await chat.button('Approve');
    let clicked;
    const wait = await elapsedMs(() => {
      clicked = approve('alice');
      return started;
    });
    await Promise.all([clicked, appears(chat, 'Outcome')]);
    return wait;
  });
});
