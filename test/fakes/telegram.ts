// A loopback Bot API with people in its chats. It refuses what Telegram refuses.
import type { FakePlatform, Who } from './platform.ts';
import { createChat } from './telegram/chat.ts';
import { serveBotApi } from './telegram/server.ts';
import { BOT, type Options, type Room, USERS, World } from './telegram/world.ts';

const TOKEN = `${BOT.id}:fake-token-that-must-stay-out-of-logs`;
const TEAM = [USERS.admin.id, USERS.alice.id, USERS.bob.id];
const EVERYONE = [...TEAM, USERS.stranger.id];

export async function startFakeTelegram(options: Options = {}) {
  const world = new World(options);
  const { url, ...server } = await serveBotApi(world, TOKEN);

  const addForum = (members: number[]) =>
    world.addRoom(
      { id: -1_001_000_000_000 - world.newId(), type: 'supergroup', title: 'Support', is_forum: true },
      members,
    );
  const general = (room: Room) => createChat(world, room.screens.get(undefined));
  const topicIn = (room: Room) => createChat(world, world.addScreen(room, ++room.lastMessageId));

  // Flood limits and settings belong to a whole group, so conversations share one only when the pool has run out.
  const groups = Array.from({ length: options.groups ?? 64 }, () => addForum(TEAM));
  let threads = 0;
  for (const { id, first_name } of Object.values(USERS)) world.addRoom({ id, type: 'private', first_name }, [id]);

  const platform = {
    name: 'telegram',
    env: {
      TELEGRAM_BOT_TOKEN: TOKEN,
      TELEGRAM_API_URL: url,
      ...(options.webhook && { TELEGRAM_WEBHOOK_SECRET: 'fake-webhook-secret' }),
    },
    spaces: groups.map(({ chat }) => `telegram:${chat.id}`),
    people: Object.fromEntries(Object.entries(USERS).map(([who, { id }]) => [who, `telegram:${id}`])),
    pointAt(origin: string) {
      world.updates.origin = origin;
    },
    thread(where = 'team') {
      if (where === 'elsewhere') return general(addForum(EVERYONE));
      const group = groups[threads % groups.length];
      return threads++ < groups.length ? general(group) : topicIn(group);
    },
    direct: (who: Who) => general(world.rooms.get(USERS[who].id)),
    violations: world.violations,
    close: server.close,
  } satisfies FakePlatform;

  return {
    ...platform,
    requests: server.requests,
    refuse: server.refuse,
    limit: server.limit,
    updates: world.updates,
    /** Another topic in the group of `chat`. */
    topicBeside: (chat) => topicIn(chat.screen.room),
    /** A group that is no supergroup yet. `upgrade` gives it a new id, and `announce` tells the bot so. */
    basicGroup() {
      const old = world.addRoom({ id: -4000 - world.newId(), type: 'group', title: 'Support' }, TEAM);
      const chat = general(old);
      function upgrade() {
        const supergroup = general(addForum(TEAM));
        old.movedTo = supergroup.screen.room.chat.id;
        const announce = () =>
          Promise.all([
            chat.say('admin', '', { native: { migrate_to_chat_id: old.movedTo } }),
            supergroup.say('admin', '', { native: { migrate_from_chat_id: old.chat.id } }),
          ]);
        return { ...supergroup, announce };
      }
      return { ...chat, upgrade };
    },
  };
}
