import { expect, test } from 'vitest';
import { directConversations, recentConversations } from '../../src/channel/chats.ts';
import { startFakeDiscord } from '../fakes/discord.ts';
import { shown } from '../support/deployment.ts';
import { platformContract } from './contract.ts';

const errand = platformContract({ startPlatform: () => startFakeDiscord(), queue: 'postgres', era: '2026' });

test('a catch-up learns of each conversation and direct chat, with its last stored message', async () => {
  const chat = errand.platform.direct('bob');
  const { id } = await chat.say('bob', errand.model.script('The latest.').cue);
  await shown(chat, 'The latest.');
  const core = { database: { run: ({ text }, ...values) => errand.sql(text, ...values) } };
  const latest = { lastMessageId: `discord:${id}`, place: { replyTo: { chat: chat.channel.data.id } } };
  expect(await recentConversations(core, 'discord', 1)).toMatchObject([latest]);
  const direct = await directConversations(core, 'discord');
  expect(direct[0]).toMatchObject(latest);
  expect(direct.filter(({ place }) => place.space)).toEqual([]);
});
