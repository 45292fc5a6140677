import { LRUCache } from 'lru-cache';
import type { Address, PersonId, SpaceId } from '../../src/channel/message.ts';
import { Unconfirmed } from '../../src/channel/send-error.ts';
import type { Slack } from './client.ts';
import { unlessRefused } from './errors.ts';
import { toSlackId } from './places.ts';

/** How long someone who was deactivated or made a guest may still count as a member. */
const PROFILE_TTL_MS = 60_000;
const CACHED_PEOPLE = 5000;

/** `teams` are the workspaces that the person fully belongs to. */
type Profile = { name?: string; teams: string[] };

export type People = ReturnType<typeof createPeople>;

export function createPeople({ web }: Slack) {
  const profiles = new LRUCache<string, Profile>({
    max: CACHED_PEOPLE,
    ttl: PROFILE_TTL_MS,
    async fetchMethod(id) {
      const { user } =
        (await web.users.info({ user: id }).catch(unlessRefused('user_not_found', 'user_not_visible'))) ?? {};
      if (!user) return { teams: [] };
      const name = user.profile?.display_name || user.real_name || user.name;
      if (user.deleted || user.is_restricted || user.is_ultra_restricted || user.is_stranger || user.is_bot) {
        return { name, teams: [] };
      }
      return { name, teams: [user.team_id ?? [], user.enterprise_user?.teams ?? []].flat() };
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
