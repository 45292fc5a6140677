import { LRUCache } from 'lru-cache';
import type { PersonId } from '../../src/channel/message.ts';
import { UserError } from '../../src/support/errors.ts';
import type { Slack } from './client.ts';
import { isRefusal, SlackRefusal } from './errors.ts';
import { toSlackId } from './places.ts';

/** How long someone who left a user group may still count as in it, in a process that missed the event. */
const MEMBERS_TTL_MS = 60_000;

export type Groups = ReturnType<typeof createGroups>;

export function createGroups({ web }: Slack) {
  const members = new LRUCache<string, Set<string>>({
    max: 1000,
    ttl: MEMBERS_TTL_MS,
    ignoreFetchAbort: true,
    async fetchMethod(usergroup) {
      try {
        return new Set((await web.usergroups.users.list({ usergroup })).users);
      } catch (error) {
        if (isRefusal(error, 'no_such_subteam')) return new Set();
        if (!(error instanceof SlackRefusal)) throw error;
        // Taking the group for empty would let its members past a rule that holds them back.
        throw new UserError(
          `Slack does not show who is in \`slack:group:${usergroup}\` (${error.code}). An Errand admin can give the ` +
            'app the scope usergroups:read, or take that group out of the settings.',
        );
      }
    },
  });

  return {
    async of(person: PersonId, groups: string[]): Promise<string[]> {
      const lists = await Promise.all(groups.map((group) => members.forceFetch(toSlackId(group))));
      return groups.filter((_group, index) => lists[index]?.has(toSlackId(person)));
    },
    changed: (usergroup: string) => void members.delete(usergroup),
  };
}
