import { LRUCache } from 'lru-cache';
import type { Place } from '../../src/channel/message.ts';
import { membersOf } from './channels.ts';
import type { Slack } from './client.ts';
import { SlackRefusal } from './errors.ts';
import { toSlackId } from './places.ts';
import { fetchUser, type SlackUser, teamsOf } from './users.ts';

// Events correct these caches at once, but only in the process that receives them. The others go by these times.
const MEMBERS_TTL_MS = 60_000;
const KIND_TTL_MS = 10 * 60_000;
const CHANNELS = { max: 5000, ignoreFetchAbort: true };
const CACHED_PEOPLE = 200_000;
const PAGE = 1000;
/** With more unknown members than this, the workspace's list costs fewer calls than asking about each. */
const ASKED_ONE_BY_ONE = 20;

export type Outsiders = ReturnType<typeof createOutsiders>;

/** Slack does not say whether a channel has guests, so its members are compared with what is known of each person. */
export function createOutsiders(slack: Slack) {
  const { web, bot, log } = slack;
  const isOutsider = (user: SlackUser | undefined) =>
    !user || !(user.deleted || user.is_bot || user.id === 'USLACKBOT' || teamsOf(user).includes(bot.teamId));

  const kinds = new LRUCache<string, boolean>({
    // Unlike `max`, this allocates nothing ahead.
    maxSize: CACHED_PEOPLE,
    sizeCalculation: () => 1,
    ttl: KIND_TTL_MS,
    ignoreFetchAbort: true,
    fetchMethod: async (id) => isOutsider(await fetchUser(web, id)),
  });
  const learn = (user: SlackUser) => void (user.id && kinds.set(user.id, isOutsider(user)));

  let listing: Promise<void> | undefined;
  /** Outlasts a rate limit, so that the next attempt goes on where this one stopped. */
  let nextPage: string | undefined;
  async function listWorkspace() {
    do {
      const page = await web.users.list({ limit: PAGE, cursor: nextPage }).catch((error) => {
        if (error instanceof SlackRefusal) nextPage = undefined;
        throw error;
      });
      page.members?.forEach(learn);
      nextPage = page.response_metadata?.next_cursor || undefined;
    } while (nextPage);
  }

  async function anyOutsiderAmong(members: string[]): Promise<boolean> {
    if (members.some((id) => kinds.get(id))) return true;
    if (members.filter((id) => !kinds.has(id)).length > ASKED_ONE_BY_ONE) {
      listing ??= listWorkspace().finally(() => (listing = undefined));
      await listing;
    }
    for (let at = 0; at < members.length; at += ASKED_ONE_BY_ONE) {
      const batch = members.slice(at, at + ASKED_ONE_BY_ONE);
      if ((await Promise.all(batch.map((id) => kinds.forceFetch(id)))).includes(true)) return true;
    }
    return false;
  }

  // This can be kept longer, since another company's people also show among the members.
  const connected = new LRUCache<string, boolean>({
    ...CHANNELS,
    ttl: KIND_TTL_MS,
    fetchMethod: async (id) => Boolean((await web.conversations.info({ channel: id })).channel?.is_ext_shared),
  });

  const verdicts = new LRUCache<string, boolean>({
    ...CHANNELS,
    ttl: MEMBERS_TTL_MS,
    async fetchMethod(channel) {
      try {
        const [isConnected, members] = await Promise.all([connected.forceFetch(channel), membersOf(slack, channel)]);
        return isConnected || (await anyOutsiderAmong(members));
      } catch (error) {
        if (!(error instanceof SlackRefusal)) throw error;
        log.warn({ error, channel }, 'Slack does not show who is in a channel, so it counts as having guests');
        return true;
      }
    },
  });

  return {
    /** A failure that may pass is thrown, which puts the turn off. */
    areIn: ({ channel }: Place) => verdicts.forceFetch(toSlackId(channel)),
    channelChanged(channel: string) {
      connected.delete(channel);
      verdicts.delete(channel);
    },
    userChanged(user: SlackUser) {
      // Most changes are of a status or a picture.
      const known = kinds.peek(user.id ?? '');
      if (known !== undefined && known !== isOutsider(user)) verdicts.clear();
      learn(user);
    },
  };
}
