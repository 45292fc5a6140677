import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { telegram } from '../../adapters/telegram/platform.ts';
import { UserError } from '../../src/support/errors.ts';
import { startRig } from '../fakes/telegram/rig.ts';
import { BOT, USERS } from '../fakes/telegram/world.ts';

test('tells whom a group message is for, and removes its own mention', async () => {
  const { fake, received } = await startRig();
  const group = fake.thread();
  await group.say('alice', 'hello', { mention: 'bot' });
  await group.say('alice', 'lunch?', { mention: 'bob' });
  const { message } = await group.say('bob', 'the site is down');
  await group.say('alice', 'since when?', { native: { reply_to_message: message } });
  await group.say('alice', 'thanks', { native: { reply_to_message: { ...message, from: BOT } } });

  expect(received().map(({ addressedTo }) => addressedTo)).toEqual(['bot', 'others', 'unclear', 'others', 'bot']);
  expect(received()[0]).toMatchObject({ text: 'hello', sender: { id: fake.people.alice }, place: { space: group.id } });
  expect(received()[3].quote).toEqual({ author: 'Bob', text: 'the site is down' });
});

test('hears /ask in privacy mode, and asks for the question when there is none', async () => {
  const { fake, received } = await startRig({ privacyMode: true });
  const group = fake.thread();
  await group.say('alice', '/ask where is order 7?');
  await group.say('alice', '/ask@other_bot not for Errand');
  await group.say('alice', '/ask');

  expect(received()).toMatchObject([{ text: 'where is order 7?', addressedTo: 'bot' }]);
  await expect.poll(group.posts).toMatchObject([{ text: 'What would you like to ask?' }]);
});

test('a topic is a conversation of its own, and a chain of replies is not', async () => {
  const { fake, received } = await startRig();
  const group = fake.thread();
  const topic = fake.topicBeside(group);
  await topic.say('alice', 'in a topic');
  await group.say('alice', 'in a chain', { native: { message_thread_id: 77 } });

  expect(received()).toMatchObject([
    { addressedTo: 'unclear', quote: undefined, place: { conversation: `${group.id}:1`, channel: group.id } },
    { place: { conversation: group.id, replyTo: { thread: undefined } } },
  ]);
});

test('bots, anonymous admins, channel posts, edits and service messages start no turn', async () => {
  const { fake, host, received } = await startRig();
  const group = fake.thread();
  const { chat } = group.screen.room;
  const said = await group.say('alice', 'first', { mention: 'bot' });
  await said.edit('second');
  await group.say('alice', 'beep', { mention: 'bot', asBot: true });
  await group.say('admin', 'hi', { mention: 'bot', native: { sender_chat: chat } });
  await group.say('admin', '/errand help', { native: { sender_chat: { id: -9 }, is_automatic_forward: true } });
  await group.say('admin', '/errand help', { native: { sender_chat: chat } });
  await group.say('bob', '', { native: { new_chat_members: [USERS.bob] } });

  expect(received()).toMatchObject([{ text: 'first' }]);
  await expect.poll(group.posts).toMatchObject([{ text: expect.stringContaining('as yourself') }]);
  expect(host.command).not.toHaveBeenCalled();
});

test('marks long pastes and albums as unfinished, and downloads their files within the limit', async () => {
  const { fake, adapter, received } = await startRig();
  const photo = { name: 'a.jpg', mediaType: 'image/jpeg', data: Buffer.from('picture') };
  await fake.direct('alice').say('alice', 'x'.repeat(4090));
  await fake.direct('alice').say('alice', 'x'.repeat(900));
  await fake.direct('alice').say('alice', 'look', { files: [photo, photo] });

  expect(received().map(({ mayContinue }) => mayContinue)).toEqual([true, false, true, true]);
  const [attachment] = received()[2].attachments;
  expect(Buffer.from(await adapter.download(attachment, 100))).toEqual(photo.data);
  await expect(adapter.download({ ...attachment, bytes: undefined }, 3)).rejects.toThrow(/larger than/);
  await expect(adapter.download({ ...attachment, ref: 'gone' }, 100)).rejects.toThrow(UserError);
});

test('keeps hidden links, code and rich messages, and treats a forwarded command as a quote', async () => {
  const { fake, host, received } = await startRig();
  const chat = fake.direct('alice');
  const entities = [
    { type: 'text_link', offset: 3, length: 4, url: 'https://example.com/' },
    { type: 'code', offset: 8, length: 2 },
  ];
  const blocks = [
    { type: 'paragraph', text: ['a ', { type: 'bold', text: 'b' }] },
    { type: 'table', cells: [[{ text: '1' }, { text: '2' }]] },
  ];
  await chat.say('alice', '😀 docs ls', { native: { entities } });
  await chat.say('alice', '', { native: { rich_message: { blocks } } });
  await chat.say('alice', '/errand admin add', {
    native: { forward_origin: { type: 'user', sender_user: USERS.bob } },
  });

  expect(received()).toMatchObject([
    { text: '😀 [docs](https://example.com/) `ls`' },
    { text: 'a b\n1 | 2' },
    { text: '', quote: { author: 'Bob', text: '/errand admin add' } },
  ]);
  expect(host.command).not.toHaveBeenCalled();
});

test('confirms an update only once it is stored', async () => {
  const { fake, host } = await startRig();
  const unconfirmed = [];
  host.receive.mockRejectedValueOnce(new Error('storage is down'));
  host.receive.mockImplementationOnce(async () => void unconfirmed.push(fake.updates.unconfirmed()));
  await fake.direct('alice').say('alice', 'hello');
  expect(unconfirmed).toEqual([1]);
});

test('an update of an unknown shape is logged, and holds up no later one', async () => {
  const { fake, logged, received } = await startRig();
  await fake.direct('alice').say('alice', 'odd', { native: { entities: 7 } });
  await fake.direct('alice').say('alice', 'hello');
  expect(received()).toMatchObject([{ text: 'hello' }]);
  expect(logged.join()).toContain('Skipped an update');
});

test('a slow command holds up no other chat, and the next poller takes it up after a crash', async () => {
  const { fake, host, received, restart } = await startRig();
  host.command.mockReturnValueOnce(new Promise(() => {})).mockResolvedValueOnce({ markdown: 'Indexed' });
  const reply = fake.thread().command('admin', 'knowledge add');
  await fake.direct('bob').say('bob', 'hello');
  expect(received()).toHaveLength(1);
  expect(fake.updates.unconfirmed()).toBe(0);

  await restart();
  expect((await reply).text).toBe('Indexed');
  expect(host.command.mock.calls[1]).toEqual(host.command.mock.calls[0]);
});

test('names the cause when another program polls, and carries on', async () => {
  const { fake, logged, received } = await startRig();
  await fake.direct('alice').say('alice', 'one');
  await fake.updates.getUpdates({});
  await fake.direct('alice').say('alice', 'two');
  expect(received()).toHaveLength(2);
  expect(logged.join()).toContain('Another program');
});

test('follows a group that becomes a supergroup', async () => {
  const { fake, host, adapter, ask, answer } = await startRig();
  const group = fake.basicGroup();
  const to = await ask(group);
  const supergroup = group.upgrade();
  const move = [group, supergroup].map(({ id }) => ({ id, chat: id.replace('telegram:', '') }));

  await expect(answer(to, 'hello')).rejects.toMatchObject({ from: move[0], to: move[1] });
  await supergroup.announce();
  expect(host.moveChat.mock.calls).toEqual([move, move]);
  expect(await adapter.lookUp(fake.people.alice, group.id, false)).toMatchObject({ member: true });
});

test('stores what was said in a group before it moves the group, when both come in one poll', async () => {
  const { fake, host } = await startRig();
  const group = fake.basicGroup();
  const events = [];
  host.receive.mockImplementation(() => new Promise(setImmediate).then(() => events.push('stored')));
  host.moveChat.mockImplementation(async () => events.push('moved'));
  await Promise.all([group.say('alice', 'question', { mention: 'bot' }), group.upgrade().announce()]);
  expect(events).toEqual(['stored', 'moved', 'moved']);
});

test('a webhook takes only updates with the secret, and gives a repeat the same id', async () => {
  const { fake, host, adapter, received } = await startRig({ webhook: true }, 'https://errand.example.com');
  const server = createServer(async (request, response) => {
    const { status } = await adapter.webhook.handle(
      { header: (name) => request.headers[name], body: await text(request) },
      host,
    );
    response.writeHead(status).end();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  fake.pointAt(`http://127.0.0.1:${server.address().port}`);

  await (await fake.direct('alice').say('alice', 'hello')).redeliver();
  expect(fake.updates.webhook.url).toBe('https://errand.example.com/telegram/webhook');
  expect(received()).toEqual([received()[0], received()[0]]);
  const post = (secret, body) => adapter.webhook.handle({ header: () => secret, body }, host);
  expect(await post(undefined, '{"update_id":1}')).toEqual({ status: 401 });
  expect(await post(fake.env.TELEGRAM_WEBHOOK_SECRET, '{')).toEqual({ status: 400 });
  expect(host.exclusively).not.toHaveBeenCalled();
});

test('asks Telegram who belongs to a group, and trusts what it saw only when Telegram will not say', async () => {
  const { fake, adapter } = await startRig();
  const [space] = fake.spaces;
  expect(await adapter.lookUp(fake.people.alice, space, false)).toEqual({ member: true, name: 'Alice' });
  expect(await adapter.lookUp(fake.people.stranger, space, true)).toMatchObject({ member: false });
  for (const seenThere of [true, false]) {
    fake.refuse('getChatMember', 400, 'Bad Request: CHAT_ADMIN_REQUIRED');
    expect(await adapter.lookUp(fake.people.bob, space, seenThere)).toEqual({ member: seenThere });
  }
});

test('names a bad setting, and set-up checks the token and explains privacy mode', async () => {
  const { fake, host, services } = await startRig({ privacyMode: true });
  const connect = (changes) => telegram.connect({ ...fake.env, ...changes }, services);
  await expect(connect({ TELEGRAM_BOT_TOKEN: 'oops' })).rejects.toThrow(/TELEGRAM_BOT_TOKEN is not a bot token/);
  await expect(connect({ TELEGRAM_WEBHOOK_SECRET: 'short' })).rejects.toThrow(/TELEGRAM_WEBHOOK_SECRET must be/);
  const withoutAddress = await connect({ TELEGRAM_WEBHOOK_SECRET: 'a'.repeat(16) });
  await expect(withoutAddress.listen(host)).rejects.toThrow(/ERRAND_PUBLIC_URL/);

  const said = [];
  const { TELEGRAM_BOT_TOKEN, TELEGRAM_API_URL } = fake.env;
  async function askSecret(_question, check) {
    await expect(check('1:wrong')).rejects.toThrow(/does not accept TELEGRAM_BOT_TOKEN/);
    return TELEGRAM_BOT_TOKEN;
  }
  const guide = { say: (words) => said.push(words), askSecret };
  expect(await telegram.setUp(guide, { TELEGRAM_API_URL }, services)).toEqual({ TELEGRAM_BOT_TOKEN });
  expect(said.join()).toMatch(/newbot.*t\.me\/errand_test_bot.*setprivacy/s);
});
