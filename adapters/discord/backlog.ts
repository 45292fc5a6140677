// Discord does not say which direct chats have news, so each must be read. A catch-up takes only the latest, to stay
// short. The others wait here until there is time for them, or until their person writes again.
import type { Host } from '../../src/channel/host.ts';
import { type Gap, lastStoredIn, later, MAX_AGE_MS, oldestToCatchUp } from './catch-up.ts';

export type Backlog = ReturnType<typeof createBacklog>;

/** For one session. `queued` is what its catch-up reads. */
export function createBacklog(host: Host, since: string, connectedAt: number, queued: Gap[]) {
  const done = new Set(queued.map(({ channel }) => channel));
  let lastStored: Promise<Map<string, string | undefined>> | undefined;

  function known() {
    lastStored ??= host.directConversations().then(
      (chats) => new Map(chats.map((chat) => [chat.place.replyTo.chat, lastStoredIn(chat)])),
      (error) => {
        lastStored = undefined;
        throw error;
      },
    );
    return lastStored;
  }

  return {
    /** Newest first. */
    channels: async () => [...(await known()).keys()].filter((channel) => !done.has(channel)),

    /** A chat's gap is given once, and no message of it may be stored before that. */
    async take(channel: string): Promise<Gap | undefined> {
      if (done.has(channel) || Date.now() - connectedAt > MAX_AGE_MS) return undefined;
      const oldest = await oldestToCatchUp(host);
      const after = later((await known()).get(channel) ?? since, oldest);
      done.add(channel);
      return { channel, after };
    },
  };
}
