import { LRUCache } from 'lru-cache';
import type { Address, PersonId, SpaceId } from '../../src/channel/message.ts';
import { Unconfirmed } from '../../src/channel/send-error.ts';
import type { Slack } from './client.ts';
import { toSlackId } from './places.ts';
import { fetchUser, teamsOf } from './users.ts';

/** How long someone who was deactivated or made a guest may still count as a member. */
const PROFILE_TTL_MS = 60_000;
const CACHED_PEOPLE = 5000;

/** `teams` are the workspaces that the person fully belongs to. */
type Profile = { name?: string; teams: string[]; timeZone?: string };

export type People = ReturnType<typeof createPeople>;

export function createPeople({ web }: Slack) {
  const profiles = new LRUCache<string, Profile>({
    max: CACHED_PEOPLE,
    ttl: PROFILE_TTL_MS,
    ignoreFetchAbort: true,
    async fetchMethod(id) {
      const user = await fetchUser(web, id);
      if (!user) return { teams: [] };
      return {
        name: user.profile?.display_name || user.real_name || user.name,
        teams: teamsOf(user),
        timeZone: user.tz,
      };
    },
  });
  const directChats = new LRUCache<string, string>({
    max: CACHED_PEOPLE,
    fetchMethod: async (id) => (await web.conversations.open({ users: id })).channel?.id,
  });

  return {
    /** Having spoken in a channel proves nothing here, since guests and other companies' people do that too. */
    async lookUp(person: PersonId, space: SpaceId) {
      const { name, teams } = await profiles.forceFetch(toSlackId(person));
      return { member: teams.includes(toSlackId(space)), name };
    },
    timeZoneOf: async (person: PersonId) => (await profiles.forceFetch(toSlackId(person))).timeZone,
    forget: (user: string) => void profiles.delete(user),
    async directAddress(person: PersonId): Promise<Address> {
      const chat = await directChats.fetch(toSlackId(person));
      if (!chat) throw new Unconfirmed('conversations.open named no channel');
      return { platform: 'slack', chat, person };
    },
    /** Asks nobody, so it may be used before an acknowledgement. */
    knownName: (user: string) => profiles.peek(user, { allowStale: true })?.name,
    /** Best effort, so that `knownName` has them. */
    async learnNames(users: string[]) {
      await Promise.allSettled(users.map((user) => profiles.fetch(user)));
    },
  };
}
