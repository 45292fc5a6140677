import { expect, onTestFinished, test } from 'vitest';
import { discord } from '../../adapters/discord/platform.ts';
import { CARD_LIMITS } from '../../src/channel/content.ts';
import { RateLimited, Refused, Unconfirmed, Unreachable } from '../../src/channel/send-error.ts';
import { createOutbound } from '../../src/net/outbound.ts';
import { attempt, startRig } from '../fakes/discord/rig.ts';
import { startFakeDiscord } from '../fakes/discord.ts';

const texts = (chat) => chat.posts().map(({ text }) => text);
const cardOf = (...sections) => ({ summary: 'A card', sections });

test('a send is one attempt, and its failure says what to do next', async () => {
  const { fake, ask, answer } = await startRig();
  const chat = fake.thread();
  const to = await ask(chat);
  chat.spoilSend('error');
  await expect(answer(to, 'a')).rejects.toThrow(Unconfirmed);
  await expect(answer({ platform: 'discord', chat: '1' }, 'a')).rejects.toThrow(Refused);
  chat.spoilSend({ retryAfterSeconds: 35 });
  const error = await answer(to, 'a').catch((caught) => caught);
  expect(error).toBeInstanceOf(RateLimited);
  expect([Math.floor(error.retryAfterMs / 1000), error.scope, texts(chat)]).toEqual([35, 'chat', []]);
});

test('a Discord that cannot be reached has surely posted nothing', async () => {
  const fake = await startFakeDiscord();
  const outbound = createOutbound({ allowHosts: [] });
  onTestFinished(outbound.close);
  const adapter = await discord.connect(fake.env, { fetch: outbound.trusted });
  await fake.close();
  await expect.poll(() => adapter.directAddress(fake.people.alice).catch((error) => error)).toBeInstanceOf(Unreachable);
});

test.each([
  ['by its nonce', 0],
  ['in history, once the nonce is forgotten', 600_000],
])('a send in doubt is found %s, and is not confused with a twin', async (_how, backdateMs) => {
  const { fake, adapter, ask, connect } = await startRig({ backdateMs });
  const chat = fake.thread();
  const to = await ask(chat);
  const parts = adapter.render({ markdown: `${'x'.repeat(1500)}\n\n`.repeat(2), tasks: [] });
  const worker = await connect();
  for (const [part, spoil] of [
    [parts[0], 'drop'],
    [parts[1], 'error'],
  ]) {
    const first = attempt();
    chat.spoilSend(spoil);
    await expect(adapter.send(to, part, first)).rejects.toThrow(Unconfirmed);
    if (backdateMs) chat.current().nonces.clear();
    await worker.send(to, part, { ...first, doubts: 1 });
  }
  expect(texts(chat).map(({ length }) => length)).toEqual([1500, 1500]);
});

test('progress is typing, then one message that becomes the answer without pinging', async () => {
  const { fake, adapter, ask, answer } = await startRig();
  const chat = fake.thread();
  const to = await ask(chat);
  const task = { id: '1', title: 'Looking up', state: 'running' };
  let onScreen;
  for (const soFar of [{}, { tasks: [task] }, { tasks: [task], markdown: 'word '.repeat(900) }]) {
    const display = { key: 'p', onScreen, remember: async () => {}, checkLease() {} };
    onScreen = { shown: await adapter.progress.show(to, { markdown: '', tasks: [], ...soFar }, display), stale: false };
    expect(chat.spinning()).toBe(true);
  }
  await answer(to, '@everyone https://a.example/', { replaces: onScreen }, [{ ...task, state: 'done' }]);
  expect(texts(chat)).toEqual(['-# ✓ Looking up\n@everyone <https://a.example/>']);
  expect(chat.spinning()).toBe(false);
});

test('progress whose id was lost in a crash still becomes the one answer', async () => {
  const { fake, adapter, ask, answer } = await startRig();
  const chat = fake.thread();
  const to = await ask(chat);
  const notes = [];
  chat.spoilSend('drop');
  const display = { key: 'p', remember: async (note) => notes.push(note), checkLease() {} };
  await expect(adapter.progress.show(to, { markdown: 'So', tasks: [] }, display)).rejects.toThrow(Unconfirmed);
  for (const doubts of [0, 1]) await answer(to, 'So far.', { doubts, replaces: { shown: notes.at(-1), stale: true } });
  expect(texts(chat)).toEqual(['So far.']);
});

test.each(['a', '*', '`', '\n'])('the fullest card is shown whole when its text is all %j', async (character) => {
  const { fake, adapter, ask } = await startRig();
  const chat = fake.thread();
  const { sections, fieldsPerSection, buttonsPerSection } = CARD_LIMITS;
  const section = (_, index) => ({
    text: character.repeat(280),
    fields: Array.from({ length: fieldsPerSection }, () => ({ label: 'label', value: `<${character.repeat(23)}>` })),
    buttons: Array.from({ length: buttonsPerSection }, (_, nth) => ({ label: 'Go', action: `${index}:${nth}` })),
  });
  await adapter.sendCard(await ask(chat), cardOf(...Array.from({ length: sections }, section)), attempt());
  const [{ text, buttons }] = chat.posts();
  expect(
    text
      .replaceAll('ˋ', '`')
      .replaceAll('↵', '\n')
      .split(`<${character.repeat(23)}>`),
  ).toHaveLength(61);
  expect(buttons).toHaveLength(25);
});

test('a card in an archived thread can still be changed', async () => {
  const { fake, adapter, ask } = await startRig();
  const chat = fake.thread();
  const to = await ask(chat);
  const posted = await adapter.sendCard(to, cardOf({ text: 'Open' }), attempt());
  chat.current().data.thread_metadata.archived = true;
  await adapter.editCard(to, posted, cardOf({ text: 'Expired' }));
  expect(texts(chat)).toEqual(['Expired']);
});

test('a link too long for a button goes into the text, or else a file', async () => {
  const { fake, adapter } = await startRig();
  const to = await adapter.directAddress(fake.people.bob);
  const urls = [600, 5000].map((length) => `https://a.example/${'x'.repeat(length)}`);
  for (const url of urls) await adapter.sendCard(to, cardOf({ buttons: [{ label: 'Sign in', url }] }), attempt());
  const [inText, inFile] = fake.direct('bob').posts();
  expect(inText.text).toContain(urls[0]);
  expect(String(inFile.files[0].data)).toContain(urls[1]);
});

test('a file is posted, or the chat is told why not', async () => {
  const { fake, adapter, ask } = await startRig();
  const chat = fake.thread();
  const to = await ask(chat);
  for (const data of [Buffer.from('a,b'), Buffer.alloc(11 * 2 ** 20)]) {
    await adapter.sendFile(to, { name: 'a.csv', mediaType: 'text/csv', data }, attempt());
  }
  expect(chat.posts()[0].files).toEqual([{ name: 'a.csv', data: Buffer.from('a,b') }]);
  expect(texts(chat)[1]).toContain('larger than Discord allows');
});
