// What the fake Discord remembers: its people, channels and messages.
import { EventEmitter } from 'node:events';

const EPOCH_MS = 1_420_070_400_000;

const user = (id, username, bot = false) => ({
  id,
  username,
  global_name: null,
  discriminator: '0',
  avatar: null,
  bot,
});

export const BOT = user('900000000000000001', 'Errand', true);
export const OTHER_BOT = user('900000000000000002', 'Alerts', true);
export const BOT_ROLE = '900000000000000003';
export const TOKEN = 'fake.discord.token';
export const GUILDS = { team: '900000000000000100', elsewhere: '900000000000000200' };
export const USERS = {
  alice: user('900000000000000011', 'Alice'),
  bob: user('900000000000000012', 'Bob'),
  admin: user('900000000000000013', 'Admin'),
  stranger: user('900000000000000014', 'Stranger'),
};
export const CHANNEL = { text: 0, direct: 1, thread: 11, privateThread: 12, forum: 15 };
export const PERMISSION = { administrator: '8', viewChannel: '1024', manageThreads: '17179869184' };

export class Refusal extends Error {
  status;
  code;
  constructor(status, code, message) {
    super(message);
    Object.assign(this, { status, code });
  }
}

export const memberOf = (who) => ({ user: who, roles: [], joined_at: '2026-01-01T00:00:00Z', flags: 0 });
export const flatten = (components = []) =>
  components.flatMap((item) => [item, ...flatten(item.components ?? (item.component && [item.component]))]);

/** Ids, and so messages, are dated `backdateMs` ago. */
export function createWorld({ messageContent = true, backdateMs = 0 } = {}) {
  let lastId = 0n;
  const world = {
    messageContent,
    url: '',
    /** Emits `dispatch` for the gateway. */
    events: new EventEmitter(),
    channels: new Map(),
    files: new Map(),
    interactions: new Map(),
    /** The people who have each role of the team's server. */
    roles: new Map(),
    /** Of those roles that have any. */
    permissions: new Map(),
    commands: [],
    requests: [],
    violations: [],
    /** Raise it to expire every file URL that was given out. */
    signature: 1,

    nextId() {
      const now = BigInt(Date.now() - backdateMs - EPOCH_MS) << 22n;
      lastId = now > lastId ? now : lastId + 1n;
      return String(lastId);
    },

    memberIn: (guild, who) => ({
      ...memberOf(who),
      roles: [...world.roles.keys()].filter((role) => guild === GUILDS.team && world.roles.get(role).includes(who)),
    }),

    addChannel(fields) {
      const data = { id: world.nextId(), name: 'channel', ...fields };
      const channel = { data, messages: [], everShown: [], nonces: new Map(), spoils: [], typingUntil: 0 };
      world.channels.set(data.id, channel);
      const event = data.thread_metadata ? 'THREAD_CREATE' : 'CHANNEL_CREATE';
      if (data.guild_id) world.events.emit('dispatch', event, data);
      return channel;
    },

    addThread: (parent, fields) =>
      world.addChannel({
        type: CHANNEL.thread,
        guild_id: parent.data.guild_id,
        parent_id: parent.data.id,
        thread_metadata: { archived: false, locked: false, auto_archive_duration: 1440 },
        ...fields,
      }),

    directWith: (who) =>
      [...world.channels.values()].find(({ data }) => data.recipients?.[0].id === who.id) ??
      world.addChannel({ type: CHANNEL.direct, recipients: [who] }),

    storeFiles: (files = []) =>
      files.map(({ name, mediaType, data }) => {
        const id = world.nextId();
        world.files.set(id, data);
        return { id, filename: name, content_type: mediaType, size: data.length };
      }),
    signed: (file) => ({ ...file, url: `${world.url}/files/${file.id}?hm=${world.signature}` }),

    newMessage: (channel, author, fields) => ({
      id: world.nextId(),
      channel_id: channel.data.id,
      author,
      type: fields.message_reference ? 19 : 0,
      content: '',
      timestamp: new Date().toISOString(),
      edited_timestamp: null,
      mentions: [BOT, ...Object.values(USERS)].filter(({ id }) => fields.content?.includes(`<@${id}>`)),
      mention_roles: [...(fields.content ?? '').matchAll(/<@&(\d+)>/g)].map(([, id]) => id),
      mention_everyone: false,
      attachments: [],
      embeds: [],
      components: [],
      ...fields,
    }),

    post(channel, author, fields) {
      const message = world.newMessage(channel, author, fields);
      channel.messages.push(message);
      channel.data.last_message_id = message.id;
      if (channel.data.thread_metadata) channel.data.thread_metadata.archived = false;
      world.announce('MESSAGE_CREATE', message);
      return message;
    },

    announce(event, message) {
      const { guild_id, type } = world.channels.get(message.channel_id).data;
      const member = guild_id && { ...world.memberIn(guild_id, message.author), user: undefined, nick: null };
      world.events.emit('dispatch', event, { ...world.asRead(message), guild_id, channel_type: type, member });
    },

    /** A message as the bot gets it, which without the intent is mostly blank. */
    asRead(message, nested = false) {
      const channel = world.channels.get(message.channel_id);
      const answered = !nested && channel.messages.find(({ id }) => id === message.message_reference?.message_id);
      const forBot = !channel.data.guild_id || [message.author, ...message.mentions].includes(BOT);
      return {
        ...message,
        attachments: message.attachments.map(world.signed),
        ...(answered && { referenced_message: world.asRead(answered, true) }),
        ...(!world.messageContent && !forBot && { content: '', embeds: [], attachments: [], components: [] }),
      };
    },
  };
  return world;
}

/** A message as a person sees it. */
export function onScreen(world, message) {
  const parts = flatten(message.components);
  const source = [message.content, ...parts.map((part) => part.content)].filter(Boolean).join('\n');
  const text = source.replace(/(```.*?```|`[^`]+`)|\\([^\w\s]|_)/gs, (_, code, escaped) => code ?? escaped);
  return {
    text: text.replaceAll('\u200b', ''),
    buttons: parts.filter(({ type }) => type === 2).map(({ label, url }) => (url ? { label, url } : { label })),
    files: message.attachments.map(({ id, filename }) => ({ name: filename, data: world.files.get(id) })),
  };
}
