import { expect, it } from 'vitest';
import { attempt, startRig } from '../fakes/discord/rig.ts';
import { CHANNEL, GUILDS, PERMISSION, USERS } from '../fakes/discord/world.ts';

it('says which roles a person has in the open servers, and follows a change when they next speak', async () => {
  const { fake, adapter, heard } = await startRig();
  const [finance, support] = [fake.group('alice'), fake.group('bob')];
  const roles = (spaces = fake.spaces) => adapter.groupsOf(fake.people.alice, [finance.id, support.id], spaces);
  expect(await roles()).toEqual([finance.id]);
  expect(await roles([])).toEqual([]);

  await Promise.all([finance.set(), support.set('alice')]);
  await heard(fake.thread().say('alice', 'hello', { mention: 'bot' }));
  expect(await roles()).toEqual([support.id]);
});

it('says who cannot see a channel or a private thread', async () => {
  const { fake, adapter, heard } = await startRig();
  const chat = fake.thread();
  const placeOf = async (where) => (await heard(where.say('alice', 'hello', { mention: 'bot' }))).place;
  async function shutOutOf(place) {
    const people = ['alice', 'bob', 'admin'];
    const answers = await Promise.all(people.map((who) => adapter.isShutOut(fake.people[who], place)));
    return people.filter((_, index) => answers[index]);
  }
  const roleOf = (...members) => fake.group(...members).id.replace('discord:role:', '');
  const [staff, muted] = [roleOf('alice'), roleOf('alice', 'bob')];
  const allow = (id) => ({ id, allow: PERMISSION.viewChannel, deny: '0' });
  const deny = (id) => ({ id, allow: '0', deny: PERMISSION.viewChannel });

  // The admin owns the server.
  const channel = await placeOf(chat);
  for (const [overwrites, shutOut] of [
    [[deny(GUILDS.team)], ['alice', 'bob']],
    [[allow(staff), deny(GUILDS.team)], ['bob']],
    [[allow(staff), deny(muted)], ['bob']],
    [[deny(USERS.alice.id), allow(staff)], ['alice']],
    [[], []],
  ]) {
    chat.channel.data.permission_overwrites = overwrites;
    expect(await shutOutOf(channel)).toEqual(shutOut);
  }

  const open = await placeOf(fake.chatIn(fake.world.addThread(chat.channel)));
  const thread = Object.assign(fake.world.addThread(chat.channel, { type: CHANNEL.privateThread }), {
    members: [USERS.alice],
  });
  const closed = await placeOf(fake.chatIn(thread));
  expect([await shutOutOf(open), await shutOutOf(closed)]).toEqual([[], ['bob']]);
  fake.world.permissions.set(muted, PERMISSION.manageThreads);
  expect(await shutOutOf(closed)).toEqual([]);

  chat.channel.data.permission_overwrites = [deny(GUILDS.team)];
  fake.world.permissions.set(staff, PERMISSION.administrator);
  expect(await shutOutOf(open)).toEqual(['bob']);
});

it('posts to a channel that settings name', async () => {
  const { fake, adapter } = await startRig();
  const chat = fake.thread();
  const card = { summary: 'Refund?', sections: [{ title: 'Refund?' }] };
  await adapter.sendCard(await adapter.channelAddress(chat.channelId), card, attempt());
  expect(chat.posts()).toMatchObject([{ text: expect.stringContaining('Refund?') }]);
});
