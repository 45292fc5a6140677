// The real adapter between the fake Bot API and a host that only takes notes.
import { pino } from 'pino';
import { expect, onTestFinished } from 'vitest';
import { telegram } from '../../../adapters/telegram/platform.ts';
import { createOutbound } from '../../../src/net/outbound.ts';
import { createRecordingHost } from '../host.ts';
import { startFakeTelegram } from '../telegram.ts';
import type { Options } from './world.ts';

export const FIRST_ATTEMPT = { key: 'k-0', doubts: 0 };

export async function startRig(options: Options = {}, publicUrl?: string) {
  const fake = await startFakeTelegram({ groups: 2, ...options });
  const host = createRecordingHost();
  const outbound = createOutbound({ allowHosts: [] });
  const logged: string[] = [];
  const log = pino({ serializers: { error: String } }, { write: (line) => logged.push(line) });
  const services = { log, fetch: outbound.trusted, publicUrl };
  const adapter = await telegram.connect(fake.env, services);
  let listening = await adapter.listen(host);

  onTestFinished(async () => {
    await listening.close();
    await Promise.all([fake.close(), outbound.close()]);
    expect(fake.violations).toEqual([]);
    expect(logged.join()).not.toContain(fake.env.TELEGRAM_BOT_TOKEN);
  });

  const received = () => host.receive.mock.calls.map(([message]) => message);
  return {
    fake,
    host,
    adapter,
    services,
    logged,
    received,
    /** Where the answer to a new question in `chat` would go. */
    async ask(chat) {
      await chat.say('alice', 'question', { mention: 'bot' });
      return received().at(-1).place.replyTo;
    },
    async answer(to, markdown: string, attempt = {}, tasks = []) {
      for (const part of adapter.render({ markdown, tasks }))
        await adapter.send(to, part, { ...FIRST_ATTEMPT, ...attempt });
    },
    /** A new adapter takes over, with nothing of the old one but the host's notes. */
    async restart() {
      await listening.close();
      listening = await (await telegram.connect(fake.env, services)).listen(host);
    },
  };
}
