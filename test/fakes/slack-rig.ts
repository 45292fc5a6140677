// The real adapter between the fake Slack and a host that only records, and samples to send through it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, vi } from 'vitest';
import { slack } from '../../adapters/slack/platform.ts';
import { createOutbound } from '../../src/net/outbound.ts';
import { createLog } from '../../src/support/log.ts';
import { startFakeSlack } from './slack.ts';

/** Lasts for one test, which fails if the fake saw a violation. */
export async function startSlackRig(mode: 'http' | 'socket' = 'socket') {
  const fake = await startFakeSlack({ mode });
  const outbound = createOutbound({ allowHosts: [] });
  const services = { log: createLog('silent'), fetch: outbound.trusted };
  const adapter = await slack.connect(fake.env, services);
  const reply = async () => ({});
  const host = {
    receive: vi.fn(async () => {}),
    stop: vi.fn(async () => {}),
    personLeft: vi.fn(async () => {}),
    click: vi.fn(reply),
    submit: vi.fn(reply),
    command: vi.fn(reply),
  };
  const receiver = await (mode === 'socket' ? adapter.listen(host) : serve(fake, adapter.webhook, host));
  onTestFinished(async () => {
    await receiver.close();
    await Promise.all([fake.close(), outbound.close()]);
    expect(fake.violations).toEqual([]);
  });

  const received = () => host.receive.mock.calls.map(([message]) => message);
  /** A new thread in which Alice has asked something, and the address for the answer. */
  async function asked() {
    const chat = fake.thread();
    await chat.say('alice', 'hello', { mention: 'bot' });
    fake.calls.length = 0;
    return { chat, to: received().at(-1).place.replyTo };
  }
  return { fake, adapter, services, host, received, asked, methods: () => fake.calls.map(({ method }) => method) };
}

async function serve(fake, webhook, host) {
  const server = createServer(async (request, response) => {
    const { status } = await webhook.handle(
      { header: (name) => request.headers[name], body: await text(request) },
      host,
    );
    response.writeHead(request.url === webhook.path ? status : 404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  fake.pointAt(`http://127.0.0.1:${server.address().port}`);
  return { close: async () => server.close().closeAllConnections() };
}

export const first = { key: 'key-1', doubts: 0 };
export const again = { key: 'key-1', doubts: 1 };
export const lookUp = { id: 't1', title: 'Looking up the order', state: 'done' };
export const approval = {
  summary: 'Refund?',
  sections: [{ title: 'refund_order', buttons: [{ label: 'Approve', action: 'yes:1', style: 'primary' }] }],
};
export const texts = (chat) => chat.posts().map(({ text }) => text);
export const partOf = (adapter, markdown, tasks = []) => adapter.render({ markdown, tasks })[0];
