import { type APIMessage, type Client, DiscordAPIError, type REST, Routes, SnowflakeUtil } from 'discord.js';
import type { Host, KnownConversation } from '../../src/channel/host.ts';
import type { Log } from '../../src/support/log.ts';
import { abortable } from '../../src/support/promises.ts';
import { compareSnowflakes, toSnowflake } from './place.ts';

const MAX_CONVERSATIONS = 200;
const PAGE_SIZE = 100;
const MAX_MESSAGES_PER_CHANNEL = 1000;
/** A long weekend. An older question has been answered some other way. */
export const MAX_AGE_MS = 3 * 24 * 60 * 60_000;

const HEARD_UNTIL = 'heard-until';
/** Longer than a dead connection can pass for a live one. */
const DOUBTFUL_MS = 3 * 60_000;
/** How far this machine's clock may be ahead of Discord's. */
const CLOCK_SKEW_MS = 30_000;

const snowflakeAt = (timestamp: number) => String(SnowflakeUtil.generate({ timestamp }));

/** The next catch-up need not look further back. */
async function noteHeardUntil({ notes }: Host, time: number): Promise<void> {
  await notes.set(HEARD_UNTIL, Math.max(Number(await notes.get(HEARD_UNTIL)), time));
}

/** Call while connected and with nothing waiting to be stored. */
export const noteHeard = (host: Host) => noteHeardUntil(host, Date.now() - DOUBTFUL_MS);

/** Call once every gap is stored, or each of a series of short sessions would read more than the last. */
export const noteCaughtUp = (host: Host, connectedAt: number) => noteHeardUntil(host, connectedAt - CLOCK_SKEW_MS);

/** Since when messages may have gone unheard. The very first session has missed nothing. */
export async function findOutage({ notes }: Host): Promise<{ since: string; isFirstSession: boolean }> {
  const noted = await notes.get(HEARD_UNTIL);
  const time = Number(noted ?? Date.now());
  await notes.set(HEARD_UNTIL, time);
  return { since: snowflakeAt(time), isFirstSession: noted === undefined };
}

/** What was said before a restore may have been acted on after the backup, of which the host has no record. */
export async function oldestToCatchUp({ notes }: Host): Promise<string> {
  const restoredAt = Number((await notes.get('restored-at')) ?? 0);
  return snowflakeAt(Math.max(restoredAt, Date.now() - MAX_AGE_MS));
}

/** What came after this message in this channel may have been missed. The host ignores what it already has. */
export type Gap = { channel: string; guild?: string; after: string; before?: string };

export const later = (a: string, b: string): string => (compareSnowflakes(a, b) > 0 ? a : b);

/** Nothing if the latest turn came from somewhere else than a message. */
export const lastStoredIn = ({ lastMessageId }: KnownConversation) => /^discord:(\d+)$/.exec(lastMessageId)?.[1];

/** The bot's recent conversations, and every other channel or thread where something was said unheard. */
export async function findGaps(client: Client, host: Host, since: string): Promise<Gap[]> {
  const oldest = await oldestToCatchUp(host);
  const gaps = new Map<string, Gap>();
  const seen = (channel: string, guild: string | undefined, message: string) =>
    gaps.set(channel, { channel, guild, after: later(message, gaps.get(channel)?.after ?? oldest) });

  for (const channel of client.channels.cache.values()) {
    if (!channel.isTextBased() || channel.isDMBased() || !channel.viewable) continue;
    if (compareSnowflakes(channel.lastMessageId ?? since, since) > 0) seen(channel.id, channel.guildId, since);
  }

  for (const known of await host.recentConversations(MAX_CONVERSATIONS)) {
    const { replyTo, space } = known.place;
    // A thread or a direct chat is stored in order, so its last stored message says exactly where to go on.
    if (replyTo.thread) seen(replyTo.thread, space && toSnowflake(space), lastStoredIn(known) ?? since);
  }
  return [...gaps.values()];
}

/** Oldest first. It reads backwards, so that in a busy channel it is the oldest messages that are left out. */
export async function readGap(
  rest: REST,
  { channel, after, before }: Gap,
  log: Log,
  signal: AbortSignal,
): Promise<APIMessage[]> {
  const missed: APIMessage[] = [];
  const query = new URLSearchParams({ limit: String(PAGE_SIZE), ...(before && { before }) });
  while (missed.length < MAX_MESSAGES_PER_CHANNEL) {
    const page = await readPage(rest, channel, query, signal);
    const news = page.filter(({ id }) => compareSnowflakes(id, after) > 0);
    missed.push(...news);
    const earliest = news[PAGE_SIZE - 1];
    if (!earliest) return missed.reverse();
    query.set('before', earliest.id);
  }
  log.warn({ channel }, `Caught up on only the last ${MAX_MESSAGES_PER_CHANNEL} messages of a Discord channel`);
  return missed.reverse();
}

/**
 * A read may be far back in the rate limit's queue, and the next session must not wait for it. The library never takes
 * its listeners off a signal, so each read has its own.
 */
async function readPage(rest: REST, channel: string, query: URLSearchParams, stop: AbortSignal): Promise<APIMessage[]> {
  const own = new AbortController();
  try {
    const page = rest.get(Routes.channelMessages(channel), { query, signal: own.signal }).catch(unlessGone);
    return ((await abortable(page, stop)) ?? []) as APIMessage[];
  } finally {
    if (stop.aborted) own.abort();
  }
}

/** The channel was deleted or hidden, or is a thread that has not been started yet. */
export const unlessGone = (error: unknown) => (error instanceof DiscordAPIError ? null : Promise.reject(error));
