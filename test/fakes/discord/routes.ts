import { checkCommand, checkMessage, demand } from './rules.ts';
import { BOT, CHANNEL, GUILDS, onScreen, PERMISSION, Refusal, USERS } from './world.ts';

const MESSAGE_CONTENT_LIMITED = 1 << 19;
const TYPING_MS = 10_000;

function found(value, code, name) {
  if (!value) throw new Refusal(404, code, `Unknown ${name}`);
  return value;
}

export function writeMessage(world, { body, files }) {
  checkMessage(world, body, files);
  const { content = '', components = [], flags } = body;
  return { content: content.trim(), components, flags, attachments: world.storeFiles(files) };
}

/** Keyed as in Discord's OpenAPI file. */
export function createRoutes(world, gateway) {
  const channelOf = ({ params }) => found(world.channels.get(params.channel_id), 10003, 'Channel');
  const messageOf = (request) =>
    found(
      channelOf(request).messages.find(({ id }) => id === request.params.message_id),
      10008,
      'Message',
    );
  const show = (channel, message) => {
    channel.everShown.push(onScreen(world, message).text);
    return world.asRead(message);
  };
  function changeable(request) {
    const message = messageOf(request);
    if (channelOf(request).data.thread_metadata?.archived) throw new Refusal(400, 50083, 'Thread is archived');
    demand(message.author === BOT, "the message is someone else's");
    return message;
  }

  return {
    'GET /users/@me': () => BOT,
    'GET /applications/@me': () => ({
      id: BOT.id,
      name: 'Errand',
      flags: world.messageContent ? MESSAGE_CONTENT_LIMITED : 0,
    }),
    'GET /gateway/bot': () => ({
      url: gateway.url(),
      shards: 1,
      session_start_limit: {
        total: 1000,
        remaining: 1000 - gateway.counts.identified,
        reset_after: 1e7,
        max_concurrency: 1,
      },
    }),
    'PUT /applications/{application_id}/commands': ({ body }) => {
      for (const command of body) checkCommand(command);
      world.commands = body;
      return body;
    },
    'GET /guilds/{guild_id}': ({ params: { guild_id: id } }) => ({
      id,
      owner_id: USERS.admin.id,
      roles: [
        { id, permissions: PERMISSION.viewChannel },
        ...[...world.roles.keys()].map((role) => ({ id: role, permissions: world.permissions.get(role) ?? '0' })),
      ],
    }),
    'GET /guilds/{guild_id}/members/{user_id}': ({ params }) => {
      found(Object.values(GUILDS).includes(params.guild_id), 10004, 'Guild');
      const who = Object.values(USERS).find(({ id }) => id === params.user_id);
      return world.memberIn(
        params.guild_id,
        found((who !== USERS.stranger || params.guild_id === GUILDS.elsewhere) && who, 10007, 'Member'),
      );
    },
    'POST /users/@me/channels': ({ body }) =>
      world.directWith(
        found(
          Object.values(USERS).find(({ id }) => id === body.recipient_id),
          10013,
          'User',
        ),
      ).data,

    'GET /channels/{channel_id}': (request) => channelOf(request).data,
    'PATCH /channels/{channel_id}': (request) => {
      const { data } = channelOf(request);
      data.thread_metadata.archived = request.body.archived;
      return data;
    },
    'GET /channels/{channel_id}/thread-members/{user_id}': (request) => {
      const who = channelOf(request).members?.find(({ id }) => id === request.params.user_id);
      return { id: request.params.channel_id, user_id: found(who, 10007, 'Member').id };
    },
    'POST /channels/{channel_id}/typing': (request) => {
      channelOf(request).typingUntil = Date.now() + TYPING_MS;
    },

    'GET /channels/{channel_id}/messages': (request) => {
      const { after, before, limit = 50 } = request.query;
      demand(limit >= 1 && limit <= 100 && !(after && before), 'limit is 1 to 100, with one of before and after');
      const { messages } = channelOf(request);
      const page = after
        ? messages.filter(({ id }) => BigInt(id) > BigInt(after)).slice(0, limit)
        : messages.filter(({ id }) => !before || BigInt(id) < BigInt(before)).slice(-limit);
      return page.reverse().map((message) => world.asRead(message));
    },
    'POST /channels/{channel_id}/messages': (request) => {
      const channel = channelOf(request);
      const { nonce, enforce_nonce, message_reference } = request.body;
      demand(channel.data.type !== CHANNEL.forum, 'a forum holds only posts');
      const fields = writeMessage(world, request);
      if (enforce_nonce && channel.nonces.has(nonce)) return world.asRead(channel.nonces.get(nonce));
      const answered = channel.messages.some(({ id }) => id === message_reference?.message_id);
      const message = world.post(channel, BOT, { ...fields, ...(answered && { message_reference }) });
      channel.nonces.set(nonce, message);
      channel.typingUntil = 0;
      return show(channel, message);
    },
    'GET /channels/{channel_id}/messages/{message_id}': (request) => ({
      ...world.asRead(messageOf(request)),
      thread: world.channels.get(request.params.message_id)?.data,
    }),
    'PATCH /channels/{channel_id}/messages/{message_id}': (request) => {
      const edited = { ...writeMessage(world, request), edited_timestamp: new Date().toISOString() };
      return show(channelOf(request), Object.assign(changeable(request), edited));
    },
    'DELETE /channels/{channel_id}/messages/{message_id}': (request) => {
      const { messages } = channelOf(request);
      messages.splice(messages.indexOf(changeable(request)), 1);
    },
    'POST /channels/{channel_id}/messages/{message_id}/threads': (request) => {
      const [channel, { id }, { name }] = [channelOf(request), messageOf(request), request.body];
      demand(channel.data.type === CHANNEL.text, 'threads start in text channels');
      demand(name.length >= 1 && name.length <= 100, 'a name has 1 to 100 characters');
      if (channel.forbidsThreads) throw new Refusal(403, 50013, 'Missing Permissions');
      if (world.channels.has(id)) throw new Refusal(400, 160004, 'A thread has already been created for this message');
      return world.addThread(channel, { id, name }).data;
    },
  };
}
