import { expect, it } from 'vitest';
import { RateLimited, Unconfirmed } from '../../src/channel/send-error.ts';
import { approval, first, startSlackRig } from '../fakes/slack-rig.ts';

const placeOf = (chat) => ({ channel: chat.channelId });

it('finds guests and other companies in a channel, and follows who joins and who becomes a guest', async () => {
  const { fake, adapter } = await startSlackRig();
  const [joined, demoted] = [fake.thread(), fake.thread()];
  const verdicts = () => Promise.all([joined, demoted].map((chat) => adapter.hasOutsiders(placeOf(chat))));
  expect(await adapter.hasOutsiders(placeOf(fake.thread('elsewhere')))).toBe(true);
  expect(await verdicts()).toEqual([false, false]);
  await joined.addGuest();
  expect(await verdicts()).toEqual([true, false]);
  await fake.changeUser('bob', { is_restricted: true });
  expect(await verdicts()).toEqual([true, true]);
});

it('checks a channel of thousands in a few calls that all turns share, and resumes after a rate limit', async () => {
  const { fake, adapter, methods } = await startSlackRig();
  const [clear, withGuest] = [fake.thread(), fake.thread()];
  for (let count = 0; count < 2500; count++) {
    const id = `U1${count}`;
    fake.users.set(id, { id, team_id: 'T0TEAM', is_ultra_restricted: count === 2499 });
    withGuest.members.push(id);
    if (count < 2499) clear.members.push(id);
  }
  fake.spoil('users.list', { retryAfterSeconds: 1 }, 1, 2);
  await expect(adapter.hasOutsiders(placeOf(clear))).rejects.toBeInstanceOf(RateLimited);

  fake.calls.length = 0;
  const turns = () => Promise.all(Array.from({ length: 50 }, () => adapter.hasOutsiders(placeOf(clear))));
  expect(new Set([...(await turns()), ...(await turns())])).toEqual(new Set([false]));
  expect(methods()).toEqual([...Array(3).fill('conversations.members'), 'users.list']);
  expect(await adapter.hasOutsiders(placeOf(withGuest))).toBe(true);
  expect(methods().filter((method) => method.startsWith('users.'))).toHaveLength(1);
});

it.each(['conversations.info', 'conversations.members', 'users.info'])(
  'never takes a channel for free of guests when %s fails',
  async (method) => {
    const { fake, adapter } = await startSlackRig();
    fake.spoil(method, 'error');
    await expect(adapter.hasOutsiders(placeOf(fake.thread()))).rejects.toBeInstanceOf(Unconfirmed);
    await fake.emit({ type: 'reaction_added' });
    fake.spoil(method, { refuse: 'missing_scope' }, 9);
    expect(await adapter.hasOutsiders(placeOf(fake.thread()))).toBe(true);
  },
);

it('says which user groups a person is in, follows changes, and does not guess without the scope', async () => {
  const { fake, adapter } = await startSlackRig();
  const [finance, support] = [fake.group('alice'), fake.group('bob')];
  const groups = () => adapter.groupsOf(fake.people.alice, [finance.id, support.id, 'slack:group:S0GONE'], []);
  expect(await groups()).toEqual([finance.id]);
  await Promise.all([finance.set(), support.set('alice', 'bob')]);
  expect(await groups()).toEqual([support.id]);

  await finance.set('alice');
  fake.spoil('usergroups.users.list', { refuse: 'missing_scope' });
  await expect(groups()).rejects.toThrow('usergroups:read');
});

it('reports a deactivation before it acknowledges it, and no other change of an account', async () => {
  const { fake, host, adapter } = await startSlackRig('http');
  expect(await adapter.timeZoneOf(fake.people.alice)).toBe('Europe/Berlin');
  await fake.changeUser('alice', { tz: 'Asia/Tokyo' });
  expect(await adapter.timeZoneOf(fake.people.alice)).toBe('Asia/Tokyo');
  expect(host.personLeft).not.toHaveBeenCalled();

  host.personLeft.mockRejectedValueOnce(new Error('The database is down'));
  const event = { type: 'user_change', user: { id: 'U0ALICE', deleted: true } };
  expect([await fake.offer(event), await fake.offer(event)]).toEqual([false, true]);
  expect(host.personLeft.mock.calls).toEqual([[fake.people.alice], [fake.people.alice]]);
});

it('posts to a channel that settings name', async () => {
  const { fake, adapter } = await startSlackRig();
  const chat = fake.thread();
  await adapter.sendCard(await adapter.channelAddress(chat.channelId), approval, first);
  expect(chat.posts()).toMatchObject([{ buttons: [{ label: 'Approve' }] }]);
});
