import type { ChatMember } from 'grammy/types';
import { LRUCache } from 'lru-cache';
import type { Adapter } from '../../src/channel/adapter.ts';
import { ChatMoved, ignoreRefusal } from '../../src/channel/send-error.ts';
import type { Client } from './client.ts';
import { nameOf, toNumber } from './ids.ts';

const CACHE = { max: 10_000, ttl: 60_000 };

type Membership = Awaited<ReturnType<Adapter['lookUp']>>;

const belongs = (member: ChatMember) =>
  member.status === 'restricted' ? member.is_member : member.status !== 'left' && member.status !== 'kicked';

/** Acting in a group does not prove membership: anyone can press a button in a public group, or comment on a post. */
export function createLookUp({ api }: Client): Adapter['lookUp'] {
  const cache = new LRUCache<string, Membership>(CACHE);

  const fetchMember = (chat: number, user: number): Promise<ChatMember | undefined> =>
    api
      .getChatMember({ chat_id: chat, user_id: user })
      .catch((error) => (error instanceof ChatMoved ? fetchMember(Number(error.to.chat), user) : ignoreRefusal(error)));

  return async (person, space, seenThere) => {
    const key = `${space} ${person} ${seenThere}`;
    const cached = cache.get(key);
    if (cached) return cached;

    const found = await fetchMember(toNumber(space), toNumber(person));
    // Telegram promises an answer only to a bot that is an admin of the group.
    const membership = found ? { member: belongs(found), name: nameOf(found.user) } : { member: seenThere };
    // Someone who acts in a group without belonging to it is likely to join it next.
    if (membership.member || !seenThere) cache.set(key, membership);
    return membership;
  };
}
