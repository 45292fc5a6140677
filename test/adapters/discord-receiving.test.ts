import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { REST } from 'discord.js';
import { expect, onTestFinished, test } from 'vitest';
import { discord } from '../../adapters/discord/platform.ts';
import { UserError } from '../../src/support/errors.ts';
import { until } from '../fakes/discord/interactions.ts';
import { startRig } from '../fakes/discord/rig.ts';
import { BOT_ROLE, TOKEN, USERS } from '../fakes/discord/world.ts';

const texts = (messages) => messages.map(({ text }) => text);

test('a mention starts a thread, in which later messages share its conversation', async () => {
  const { fake, heard, answer } = await startRig();
  const chat = fake.thread();
  const first = await heard(chat.say('alice', `ask <@${USERS.bob.id}> about it`, { mention: 'bot' }));
  expect(first).toMatchObject({ text: 'ask @Bob about it', addressedTo: 'bot', place: { space: fake.spaces[0] } });
  await answer(first.place.replyTo, 'Sure.');
  expect(chat.current().data.name).toBe('ask @Bob about it');

  const { conversation, channel } = first.place;
  expect(await heard(chat.say('alice', 'more'))).toMatchObject({
    addressedTo: 'unclear',
    place: { conversation, channel },
  });
  expect((await heard(chat.say('alice', 'you?', { mention: 'bob' }))).addressedTo).toBe('others');
  const reply = await heard(chat.say('bob', 'why?', { replyTo: chat.ownMessages()[0] }));
  expect(reply).toMatchObject({ addressedTo: 'bot', quote: { text: 'Sure.' } });
});

test("the bot's role, direct messages and forum posts reach it; bots, edits and channel talk do not", async () => {
  const { fake, heard, received, answer } = await startRig();
  await fake.thread().say('alice', 'from a bot', { mention: 'bot', asBot: true });
  await (await fake.thread().say('alice', 'talk')).edit('edited');
  await heard(fake.thread().say('alice', `<@&${BOT_ROLE}> by role`));
  expect((await heard(fake.direct('bob').say('bob', 'direct'))).place.space).toBeUndefined();
  const post = fake.forumPost();
  await answer((await heard(post.say('alice', 'in a forum', { mention: 'bot' }))).place.replyTo, 'Hello.');
  expect(texts(post.posts())).toEqual(['Hello.']);
  expect(texts(received())).toEqual(['by role', 'direct', 'in a forum']);
});

test('where threads are forbidden, replies to the bot stay one conversation across a restart', async () => {
  const { fake, heard, answer, restart } = await startRig();
  const chat = fake.thread();
  chat.channel.forbidsThreads = true;
  let message = await heard(chat.say('alice', 'one', { mention: 'bot' }));
  const { conversation } = message.place;
  for (const text of ['two', 'three']) {
    await answer(message.place.replyTo, 'Answer.');
    await restart();
    message = await heard(chat.say('alice', text, { replyTo: chat.ownMessages().at(-1) }));
    expect(message.place.conversation).toBe(conversation);
  }
});

test('without the Message Content intent it takes mentions, and says what is missing', async () => {
  const { fake, adapter, heard, received, logged } = await startRig({ messageContent: false });
  const chat = fake.thread();
  await chat.say('bob', 'the start');
  await chat.say('bob', 'blanked');
  const message = await heard(chat.say('alice', 'help', { mention: 'bot' }));
  expect(texts(received())).toEqual(['help']);
  expect(await adapter.readThread(message)).toEqual({ quotes: [], complete: false });
  expect(logged.join()).toContain('Message Content Intent');
});

test('a message that cannot be stored is tried again before the next', async () => {
  const { fake, host, heard, received } = await startRig();
  host.receive.mockRejectedValueOnce(new Error('no database'));
  await fake.direct('alice').say('alice', 'one');
  await heard(fake.direct('alice').say('alice', 'two'));
  expect(texts(received())).toEqual(['one', 'one', 'two']);
});

test('a broken connection is resumed, and an ended session is caught up on', async () => {
  const { fake, heard } = await startRig();
  const chat = fake.direct('alice');
  fake.gateway.disconnect();
  await heard(chat.say('alice', 'replayed'));
  expect(fake.gateway.counts).toEqual({ identified: 1, resumed: 1 });
  fake.gateway.disconnect({ code: 4014, forget: true });
  await heard(chat.say('alice', 'from history'));
  expect(fake.gateway.counts.identified).toBe(2);
});

test('after downtime, missed messages arrive from any channel, in order and before live ones', async () => {
  const { fake, ask, answer, heard, received, restart } = await startRig();
  const chat = fake.thread();
  await answer(await ask(chat), 'Answer.');
  const missed = Array.from({ length: 120 }, (_, index) => `missed ${index}`);
  let mention;
  await restart(async () => {
    for (const text of missed) await chat.say('alice', text);
    mention = await fake.thread().say('bob', 'new', { mention: 'bot' });
  });
  await Promise.all([heard(chat.say('alice', 'live')), heard(mention)]);
  const firstDeliveries = [...new Set(texts(received()))];
  expect(firstDeliveries.filter((text) => text !== 'new')).toEqual(['question', ...missed, 'live']);
});

test('an older direct chat is caught up on in the background, even from before the last restart', async () => {
  const { fake, host, ask, heard, restart } = await startRig();
  const chat = fake.direct('alice');
  await ask(chat);
  host.recentConversations = async () => [];
  let missed;
  await restart(async () => {
    missed = await chat.say('alice', 'missed');
    await host.notes.set('heard-until', Date.now() + 1);
  });
  await heard(missed);
});

test('a direct chat that Errand never knew is read once, when its person writes again', async () => {
  const { fake, host, heard, received, restart } = await startRig();
  const chat = fake.direct('bob');
  const aMinuteAgo = Date.now() - 60_000;
  await until(() => host.notes.get('heard-until'));
  await restart(async () => {
    await host.notes.set('heard-until', aMinuteAgo);
    await chat.say('bob', 'missed');
  });
  await until(async () => (await host.notes.get('heard-until')) > aMinuteAgo);
  for (const text of ['hello?', 'anyone?']) await heard(chat.say('bob', text));
  expect(texts(received())).toEqual(['missed', 'hello?', 'anyone?']);
  expect(fake.world.requests.filter(({ params }) => params.channel_id === chat.channel.data.id)).toHaveLength(1);
});

test('nothing of a chat that was caught up on is kept for the rest of the session', async () => {
  const { fake, ask, heard, restart } = await startRig();
  const chat = fake.direct('alice');
  await ask(chat);
  const read = [];
  const { get } = REST.prototype;
  onTestFinished(() => void Object.assign(REST.prototype, { get }));
  REST.prototype.get = async function (route, options) {
    const result = await get.call(this, route, options);
    if (route.endsWith('/messages')) read.push(new WeakRef(result[0]), new WeakRef(options.signal));
    return result;
  };
  let missed;
  await restart(async () => (missed = await chat.say('alice', 'missed')));
  await heard(missed);

  expect(read).toHaveLength(2);
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  await until(() => {
    collect();
    return read.every((kept) => !kept.deref());
  });
});

test('a catch-up is not repeated once all of it is stored, and is until then', async () => {
  const { fake, host, restart } = await startRig();
  const anHourAgo = Date.now() - 3_600_000;
  await until(() => host.notes.get('heard-until'));
  await restart(async () => {
    await host.notes.set('heard-until', anHourAgo);
    await fake.thread().say('alice', 'missed', { mention: 'bot' });
    host.receive.mockRejectedValue(new Error('no database'));
  });
  await until(() => host.receive.mock.calls.length > 0);
  await restart(async () => {
    expect(await host.notes.get('heard-until')).toBe(anHourAgo);
    host.receive.mockClear().mockResolvedValue(undefined);
  });
  await until(async () => (await host.notes.get('heard-until')) > anHourAgo);
  expect(host.receive).toHaveBeenCalledWith(expect.objectContaining({ text: 'missed' }));
});

test('catching up does not go back past a restore', async () => {
  const { fake, host, ask, answer, heard, received, restart } = await startRig();
  const [chat, other] = [fake.thread(), fake.thread()];
  await answer(await ask(chat), 'Answer.');
  let later;
  await restart(async () => {
    await chat.say('alice', 'done after the backup');
    await other.say('bob', 'also done', { mention: 'bot' });
    const restoredAt = Date.now() + 1;
    await host.notes.set('restored-at', restoredAt);
    await until(() => Date.now() > restoredAt);
    later = [await chat.say('alice', 'new'), await fake.thread().say('bob', 'new', { mention: 'bot' })];
  });
  await Promise.all(later.map(heard));
  expect([...new Set(texts(received()))]).toEqual(['question', 'new']);
});

test('a thread is read with the alert that it started from', async () => {
  const { fake, adapter, heard } = await startRig();
  const chat = fake.thread();
  const embeds = [{ title: 'Disk full', fields: [{ name: 'Host', value: 'db1' }] }];
  await chat.say('alice', '', { asBot: true, fields: { embeds } });
  await chat.say('bob', 'again?');
  const { quotes, complete } = await adapter.readThread(await heard(chat.say('alice', 'file it', { mention: 'bot' })));
  expect([complete, ...texts(quotes)]).toEqual([true, 'Disk full\nHost: db1', 'again?']);
});

test('an attachment is read after its URL has expired, unless it is too large', async () => {
  const { fake, adapter, heard } = await startRig();
  const files = [{ name: 'a.txt', mediaType: 'text/plain', data: Buffer.from('hello') }];
  const [file] = (await heard(fake.direct('alice').say('alice', '', { files }))).attachments;
  fake.world.signature++;
  expect(Buffer.from(await adapter.download(file, 5)).toString()).toBe('hello');
  await expect(adapter.download(file, 4)).rejects.toThrow(UserError);
});

test('membership is asked of the guild, once', async () => {
  const { fake, adapter } = await startRig();
  const lookUp = (who) => adapter.lookUp(fake.people[who], fake.spaces[0], false);
  const alice = { member: true, name: 'Alice' };
  expect([await lookUp('alice'), await lookUp('alice'), await lookUp('stranger')]).toEqual([
    alice,
    alice,
    { member: false },
  ]);
  expect(fake.world.requests.filter(({ route }) => route.includes('members'))).toHaveLength(2);
});

test('set-up refuses a wrong token and gives the invite link', async () => {
  const { fake, services } = await startRig();
  const said = [];
  async function askSecret(_question, check) {
    await expect(check('wrong')).rejects.toThrow('Discord refused DISCORD_TOKEN');
    await check(TOKEN);
    return TOKEN;
  }
  expect(await discord.setUp({ say: (text) => said.push(text), askSecret }, fake.env, services)).toEqual({
    DISCORD_TOKEN: TOKEN,
  });
  expect(said.join()).toMatch(/authorize\?client_id=\d+&scope=bot\+applications.commands&permissions=309237746688/);
});
