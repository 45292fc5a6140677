import { type APIDMChannel, type APIGuildMember, type APIUser, Routes } from 'discord.js';
import { LRUCache } from 'lru-cache';
import type { Adapter } from '../../src/channel/adapter.ts';
import { ignoreRefusal } from '../../src/channel/send-error.ts';
import type { Api } from './api.ts';
import { addressOf, nameOf, toId, toSnowflake } from './place.ts';

/** How long someone who left, or lost a role, may still count as before in a process that has not seen them since. */
const MEMBERSHIP_TTL_MS = 60_000;

type Member = Pick<APIGuildMember, 'nick' | 'pending' | 'roles'>;
type Membership = { member: boolean; name?: string; roles: string[] };

/** Takes note of the roles that came with a message or an interaction. */
export type NoteMember = (guild: string, user: APIUser, member: Member) => void;

/** Someone who is pending has not yet passed the server's membership screening. `@everyone` has the server's id. */
const toMembership = (guild: string, user: APIUser, { nick, pending, roles }: Member): Membership => ({
  member: !pending,
  name: nameOf(user, nick),
  roles: pending ? [] : [guild, ...roles].map((role) => toId(`role:${role}`)),
});

type People = Pick<Adapter, 'lookUp' | 'groupsOf' | 'directAddress'> & { noteMember: NoteMember };

export function createPeople(api: Api): People {
  const memberships = new LRUCache<string, Membership>({
    max: 10_000,
    ttl: MEMBERSHIP_TTL_MS,
    ignoreFetchAbort: true,
    async fetchMethod(key) {
      const [guild = '', user] = key.split(' ');
      const found = await api.get<APIGuildMember>(Routes.guildMember(guild, user)).catch(ignoreRefusal);
      return found ? toMembership(guild, found.user, found) : { member: false, roles: [] };
    },
  });
  const membershipOf = (person: string, space: string) =>
    memberships.forceFetch(`${toSnowflake(space)} ${toSnowflake(person)}`);

  return {
    async lookUp(person, space, seenThere) {
      if (seenThere) return { member: true };
      const { member, name } = await membershipOf(person, space);
      return { member, name };
    },
    async groupsOf(person, groups, spaces) {
      const held = await Promise.all(spaces.map((space) => membershipOf(person, space)));
      return groups.filter((group) => held.some(({ roles }) => roles.includes(group)));
    },
    noteMember: (guild, user, member) => void memberships.set(`${guild} ${user.id}`, toMembership(guild, user, member)),
    async directAddress(person) {
      const { id } = await api.post<APIDMChannel>(Routes.userChannels(), {
        body: { recipient_id: toSnowflake(person) },
      });
      return { ...addressOf({ id }), person };
    },
  };
}
