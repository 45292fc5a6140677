import { expect, it, vi } from 'vitest';
import { attempt, startRig } from '../fakes/discord/rig.ts';

it('says which roles a person has in the open servers, and follows a change when they next speak', async () => {
  const { fake, adapter, host } = await startRig();
  const [finance, support] = [fake.group('alice'), fake.group('bob')];
  const roles = (spaces = fake.spaces) => adapter.groupsOf(fake.people.alice, [finance.id, support.id], spaces);
  expect(await roles()).toEqual([finance.id]);
  expect(await roles([])).toEqual([]);

  await Promise.all([finance.set(), support.set('alice')]);
  await fake.thread().say('alice', 'hello', { mention: 'bot' });
  await vi.waitFor(() => expect(host.receive).toHaveBeenCalled());
  expect(await roles()).toEqual([support.id]);
});

it('posts to a channel that settings name', async () => {
  const { fake, adapter } = await startRig();
  const chat = fake.thread();
  const card = { summary: 'Refund?', sections: [{ title: 'Refund?' }] };
  await adapter.sendCard(await adapter.channelAddress(chat.channelId), card, attempt());
  expect(chat.posts()).toMatchObject([{ text: expect.stringContaining('Refund?') }]);
});
