import { type APIMessage, type Client, DiscordAPIError, type REST, Routes, SnowflakeUtil } from 'discord.js';
import type { Host } from '../../src/channel/host.ts';
import type { Log } from '../../src/support/log.ts';
import { compareSnowflakes, toSnowflake } from './place.ts';

const MAX_CONVERSATIONS = 200;
const PAGE_SIZE = 100;
const MAX_MESSAGES_PER_CHANNEL = 1000;
/** A long weekend. An older question has been answered some other way. */
const MAX_AGE_MS = 3 * 24 * 60 * 60_000;

/** What came after this message in this channel may have been missed. The host ignores what it already has. */
export type Gap = { channel: string; guild?: string; after: string };

/** The bot's recent conversations, the channels that they are in, and those channels' other active threads. */
export async function findGaps(client: Client, host: Host): Promise<Gap[]> {
  const oldest = String(SnowflakeUtil.generate({ timestamp: Date.now() - MAX_AGE_MS }));
  const later = (a: string, b = oldest) => (compareSnowflakes(a, b) > 0 ? a : b);
  const gaps = new Map<string, Gap>();
  const seen = (channel: string, guild: string | undefined, message: string) =>
    gaps.set(channel, { channel, guild, after: later(message, gaps.get(channel)?.after) });

  for (const { place, lastMessageId } of await host.recentConversations(MAX_CONVERSATIONS)) {
    const guild = place.space && toSnowflake(place.space);
    const { chat, thread = chat } = place.replyTo;
    // A conversation has the id of the message that it began with, the last one known in the channel itself.
    const first = toSnowflake(place.conversation);
    // The latest turn may have come from somewhere else than a message.
    const last = /^discord:(\d+)$/.exec(lastMessageId)?.[1] ?? oldest;
    seen(thread, guild, last);
    if (guild) seen(toSnowflake(place.channel), guild, first);
  }

  for (const { channel: id, guild, after } of [...gaps.values()]) {
    const channel = client.channels.cache.get(id);
    if (!channel || !('threads' in channel)) continue;
    if (channel.isThreadOnly()) gaps.delete(id);
    for (const thread of channel.threads.cache.values()) {
      const hasNews = compareSnowflakes(thread.lastMessageId ?? thread.id, after) > 0;
      if (hasNews && !gaps.has(thread.id)) seen(thread.id, guild, after);
    }
  }
  return [...gaps.values()];
}

/** Oldest first. It reads backwards, so that in a busy channel it is the oldest messages that are left out. */
export async function readGap(rest: REST, { channel, after }: Gap, log: Log): Promise<APIMessage[]> {
  const missed: APIMessage[] = [];
  const query = new URLSearchParams({ limit: String(PAGE_SIZE) });
  while (missed.length < MAX_MESSAGES_PER_CHANNEL) {
    const page = ((await rest.get(Routes.channelMessages(channel), { query }).catch(unlessGone)) ?? []) as APIMessage[];
    const news = page.filter(({ id }) => compareSnowflakes(id, after) > 0);
    missed.push(...news);
    const earliest = news[PAGE_SIZE - 1];
    if (!earliest) return missed.reverse();
    query.set('before', earliest.id);
  }
  log.warn({ channel }, `Caught up on only the last ${MAX_MESSAGES_PER_CHANNEL} messages of a Discord channel`);
  return missed.reverse();
}

/** The channel was deleted or hidden, or is a thread that has not been started yet. */
export const unlessGone = (error: unknown) => (error instanceof DiscordAPIError ? null : Promise.reject(error));
