// A loopback Discord, REST and gateway, that refuses what the real one refuses.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createChat } from './discord/chat.ts';
import { startGateway } from './discord/gateway.ts';
import { createActions, interactionRoutes } from './discord/interactions.ts';
import { createRoutes } from './discord/routes.ts';
import { serve } from './discord/server.ts';
import { CHANNEL, createWorld, GUILDS, TOKEN, USERS } from './discord/world.ts';
import type { FakePlatform } from './platform.ts';

export async function startFakeDiscord(options: { messageContent?: boolean; backdateMs?: number } = {}) {
  const world = createWorld(options);
  const server = createServer();
  const gateway = startGateway(world, server);
  const actions = createActions(world, gateway);
  server.keepAliveTimeout = 60_000;
  server.on('request', serve(world, { ...createRoutes(world, gateway), ...interactionRoutes(world) }));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  world.url = `http://127.0.0.1:${server.address().port}`;

  const chatIn = (channel) => createChat(world, actions, channel);
  const platform = {
    name: 'discord',
    env: { DISCORD_TOKEN: TOKEN, DISCORD_API_URL: `${world.url}/api` },
    spaces: [`discord:${GUILDS.team}`],
    people: Object.fromEntries(Object.entries(USERS).map(([who, { id }]) => [who, `discord:${id}`])),
    pointAt() {},
    thread: (where = 'team') => chatIn(world.addChannel({ type: CHANNEL.text, guild_id: GUILDS[where] })),
    direct: (who) => chatIn(world.directWith(USERS[who])),
    group(...members) {
      const id = world.nextId();
      const set = async (...people) =>
        void world.roles.set(
          id,
          people.map((who) => USERS[who]),
        );
      void set(...members);
      return { id: `discord:role:${id}`, set };
    },
    violations: world.violations,
    async close() {
      gateway.disconnect();
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  } satisfies FakePlatform;

  const forumPost = () => chatIn(world.addThread(world.addChannel({ type: CHANNEL.forum, guild_id: GUILDS.team })));
  return { ...platform, world, gateway, chatIn, forumPost };
}
