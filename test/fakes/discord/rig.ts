// The real adapter between the fake Discord and a host that only takes notes.
import { pino } from 'pino';
import { expect, onTestFinished, vi } from 'vitest';
import { discord } from '../../../adapters/discord/platform.ts';
import { createOutbound } from '../../../src/net/outbound.ts';
import { startFakeDiscord } from '../discord.ts';
import { createRecordingHost } from '../host.ts';
import { until } from './interactions.ts';

let keys = 0;
export const attempt = (fields = {}) => ({ key: `k-${keys++}`, doubts: 0, ...fields });

export async function startRig({ commands = [], ...options } = {}) {
  const fake = await startFakeDiscord(options);
  const host = createRecordingHost();
  const received = () => host.receive.mock.calls.map(([message]) => message);
  const known = () => [
    ...new Map(received().map(({ id, place }) => [place.conversation, { place, lastMessageId: id }])).values(),
  ];
  Object.assign(host, {
    commands: () => commands,
    suggest: vi.fn(async () => []),
    recentConversations: async () => known(),
    directConversations: async () => known().filter(({ place }) => !place.space),
  });
  const logged = [];
  const outbound = createOutbound({ allowHosts: [] });
  const services = {
    log: pino({ serializers: { error: String } }, { write: (line) => logged.push(line) }),
    fetch: outbound.trusted,
  };
  const connect = () => discord.connect(fake.env, services);
  const adapter = await connect();
  let listening = await adapter.listen(host);

  onTestFinished(async () => {
    await listening.close();
    await Promise.all([fake.close(), outbound.close()]);
    expect(fake.violations).toEqual([]);
    expect(logged.join()).not.toContain(fake.env.DISCORD_TOKEN);
  });

  const heard = async (said) => {
    const id = `discord:${(await said).id}`;
    return until(() => received().find((message) => message.id === id));
  };
  return {
    ...{ fake, host, adapter, services, logged, received, heard, connect },
    /** Where the answer to a new question in `chat` would go. */
    ask: async (chat) => (await heard(chat.say('alice', 'question', { mention: 'bot' }))).place.replyTo,
    async answer(to, markdown, fields = {}, tasks = []) {
      for (const part of adapter.render({ markdown, tasks })) await adapter.send(to, part, attempt(fields));
    },
    /** A new adapter takes over after `meanwhile`, with nothing of the old one but the host. */
    async restart(meanwhile) {
      await listening.close();
      await meanwhile?.();
      listening = await (await connect()).listen(host);
    },
  };
}
