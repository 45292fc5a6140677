import { expect, test, vi } from 'vitest';
import { RateLimited, Refused, RepeatsSpent, Unconfirmed, Unreachable } from '../../src/channel/send-error.ts';
import { FIRST_ATTEMPT, startRig } from '../fakes/telegram/rig.ts';

const task = { id: '1', title: 'Looking up the order', state: 'running' };
const textsIn = (chat) => chat.posts().map(({ text }) => text);

test('a long answer arrives whole, under its tasks, and only its first part replies to the question', async () => {
  const { fake, ask, answer } = await startRig();
  const topic = fake.topicBeside(fake.thread());
  await answer(await ask(topic), 'word @someone '.repeat(700), { doubts: 1 }, [{ ...task, state: 'done' }]);

  expect(textsIn(topic)[0]).toContain('✓ Looking up the order\n\nword');
  expect(
    textsIn(topic)
      .join()
      .match(/@someone/g),
  ).toHaveLength(700);
  expect(topic.screen.sent.filter(({ replyTo }) => replyTo)).toEqual([topic.screen.sent[0]]);
});

test('falls back to plain text on a parse error, and on no other refusal', async () => {
  const { fake, ask, answer } = await startRig();
  const chat = fake.direct('alice');
  const to = await ask(chat);
  fake.refuse('sendMessage', 400, "Bad Request: can't parse entities: Unexpected end tag");
  await answer(to, '**a < b** && @someone');
  fake.refuse('sendMessage', 403, 'Forbidden: bot was blocked by the user');
  await expect(answer(to, 'again')).rejects.toThrow(Refused);
  expect(textsIn(chat)).toEqual(['a < b && @someone']);
});

test('makes one attempt, and sorts its failure by what may have happened', async () => {
  const { fake, ask, answer } = await startRig();
  const group = fake.thread();
  const to = await ask(group);
  group.spoilSend({ retryAfterSeconds: 35 });
  await expect(answer(to, 'one')).rejects.toEqual(new RateLimited(35_000, 'chat'));
  group.spoilSend('error');
  await expect(answer(to, 'two')).rejects.toThrow(Unconfirmed);
  expect(group.posts()).toEqual([]);

  await fake.close();
  await expect.poll(() => answer(to, 'three').catch((error) => error)).toBeInstanceOf(Unreachable);
});

test('repeats a send in doubt once, marked, and not while Telegram is down', async () => {
  const { fake, ask, answer } = await startRig();
  const group = fake.thread();
  const to = await ask(group);
  group.spoilSend('drop');
  await expect(answer(to, 'Done')).rejects.toThrow(Unconfirmed);
  fake.refuse('getMe', 502, 'Bad Gateway');
  await expect(answer(to, 'Done', { doubts: 1 })).rejects.toThrow(Unreachable);
  await answer(to, 'Done', { doubts: 1 });
  await expect(answer(to, 'Done', { doubts: 2 })).rejects.toThrow(RepeatsSpent);
  expect(textsIn(group)).toEqual(['Done', '(possible repeat)\nDone']);
});

test.each(['<&>', '@a '])('shows the largest card whole when it is full of "%s"', async (filler) => {
  const { fake, adapter, ask } = await startRig();
  const group = fake.thread();
  const value = `${filler.repeat(16)}.`;
  const sections = [1, 2, 3, 4, 5].map((number) => ({
    title: 'Refund',
    fields: Array.from({ length: 12 }, () => ({ label: 'key', value })),
    buttons: [{ label: 'Approve', style: 'primary', action: String(number).repeat(64) }],
  }));
  const to = await ask(group);
  const posted = await adapter.sendCard(to, { summary: 'Refunds', sections }, FIRST_ATTEMPT);

  const [{ text, keys }] = group.screen.sent;
  expect(text.split(value)).toHaveLength(61);
  expect(text).toContain('5 · Refund');
  expect(keys.at(-1).text).toBe('5 · Approve');

  const decided = { summary: 'Refunds', sections: [{ note: 'Approved by @alice' }] };
  await adapter.editCard(to, posted, decided);
  await adapter.editCard(to, posted, decided);
  expect(group.posts()).toEqual([{ text: 'Approved by @alice', buttons: [], files: [] }]);
});

test('writes out a link that Telegram would refuse as a button', async () => {
  const { fake, adapter } = await startRig();
  await fake.direct('admin').say('admin', 'hello');
  const card = { summary: 'Form', sections: [{ buttons: [{ label: 'Open', url: 'http://localhost:3000/f' }] }] };
  await adapter.sendCard(await adapter.directAddress(fake.people.admin), card, FIRST_ATTEMPT);
  expect(textsIn(fake.direct('admin'))).toEqual(['Open: http://localhost:3000/f']);
});

test('sends a picture as a photo, and as a document when Telegram refuses that', async () => {
  const { fake, adapter, ask } = await startRig();
  const group = fake.thread();
  const to = await ask(group);
  const png = Buffer.from('\x89PNG\r\n\x00\xff', 'latin1');
  await adapter.sendFile(to, { name: 'chart.png', mediaType: 'image/png', data: png }, FIRST_ATTEMPT);
  await adapter.sendFile(to, { name: 'ü;\n.png', mediaType: 'image/png', data: Buffer.from('odd') }, FIRST_ATTEMPT);
  expect(group.screen.sent.map(({ file }) => file)).toEqual([
    { name: 'chart.png', data: png, isPhoto: true },
    { name: 'ü__.png', data: Buffer.from('odd'), isPhoto: false },
  ]);
});

test('progress in a private chat is a draft that can be stopped', async () => {
  const { fake, host, adapter, ask } = await startRig();
  const chat = fake.direct('alice');
  await adapter.progress.show(await ask(chat), { markdown: 'So **far', tasks: [task] }, { key: 'p' });
  expect(chat.everShown()).toEqual([expect.stringMatching(/^⏳ Looking up the order\n\nSo .*far/)]);
  expect(chat.posts()).toEqual([]);

  await chat.stopDraft();
  expect(host.stop.mock.calls).toMatchObject([
    [{ person: { id: fake.people.alice }, place: { conversation: chat.id } }],
  ]);
});

test.each([
  ['a group', {}, (fake) => fake.thread()],
  ['a private chat without drafts', { oldServer: true }, (fake) => fake.direct('alice')],
])('progress in %s is typing, then one message that becomes the answer', async (_, options, open) => {
  const { fake, host, adapter, ask, answer } = await startRig(options);
  const chat = open(fake);
  const to = await ask(chat);
  const remember = vi.fn();
  let onScreen;
  for (const markdown of ['', 'One', 'One', 'One two']) {
    const shown = await adapter.progress.show(to, { markdown, tasks: [] }, { key: 'p', onScreen, remember });
    onScreen = { shown, stale: false };
    expect(chat.spinning()).toBe(true);
  }
  await (await chat.button('Stop'))('alice');
  expect(host.stop).toHaveBeenCalledOnce();

  await answer(to, 'One two three', { replaces: { shown: remember.mock.calls[0][0], stale: true } });
  expect(chat.everShown()).toEqual(['On it.', 'One', 'One two', 'One two three']);
  expect(textsIn(chat)).toEqual(['One two three']);
  expect(chat.spinning()).toBe(false);
});

test('a progress message whose id was never stored holds no button and nothing of the answer', async () => {
  const { fake, adapter, ask } = await startRig();
  const group = fake.thread();
  const crashing = { key: 'p', remember: () => Promise.reject(new Error('Killed')) };
  const showing = adapter.progress.show(await ask(group), { markdown: 'Half an', tasks: [task] }, crashing);
  await expect(showing).rejects.toThrow('Killed');
  expect(group.posts()).toEqual([{ text: 'On it.', buttons: [], files: [] }]);
});

test('an answer still arrives when its progress message is gone', async () => {
  const { fake, adapter, ask, answer } = await startRig();
  const group = fake.thread();
  const to = await ask(group);
  const shown = await adapter.progress.show(to, { markdown: 'One', tasks: [] }, { key: 'p', remember: vi.fn() });
  await adapter.progress.clear(to, { shown, stale: false });
  await answer(to, 'Done', { replaces: { shown, stale: false } });
  expect(textsIn(group)).toEqual(['Done']);
});
