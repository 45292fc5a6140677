import { type APIDMChannel, type APIGuildMember, Routes } from 'discord.js';
import { LRUCache } from 'lru-cache';
import type { Adapter } from '../../src/channel/adapter.ts';
import { type Api, unlessRefused } from './api.ts';
import { addressOf, nameOf, toSnowflake } from './place.ts';

const MEMBERSHIP_TTL_MS = 60_000;

export function createPeople(api: Api): Pick<Adapter, 'lookUp' | 'directAddress'> {
  const memberships = new LRUCache<ReturnType<typeof Routes.guildMember>, { member: boolean; name?: string }>({
    max: 10_000,
    ttl: MEMBERSHIP_TTL_MS,
    ignoreFetchAbort: true,
    async fetchMethod(route) {
      const found = await api.get<APIGuildMember>(route).catch(unlessRefused);
      // Someone who is pending has not yet passed the server's membership screening.
      return found ? { member: !found.pending, name: nameOf(found.user, found.nick) } : { member: false };
    },
  });

  return {
    async lookUp(person, space, seenThere) {
      if (seenThere) return { member: true };
      return memberships.forceFetch(Routes.guildMember(toSnowflake(space), toSnowflake(person)));
    },
    async directAddress(person) {
      const { id } = await api.post<APIDMChannel>(Routes.userChannels(), {
        body: { recipient_id: toSnowflake(person) },
      });
      return { ...addressOf({ id }), person };
    },
  };
}
