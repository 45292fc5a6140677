// The Web API methods of the fake Slack.
import { hazards, messageBlocks, modal, streamChunks } from './slack-blocks.ts';
import { BOT, directChannel, TEAM, type Workspace } from './slack-workspace.ts';

const STREAM_BYTES = 11_000;
const TRIGGER_MS = 3000;

/** A refusal that a correct client can meet. */
export class Refusal extends Error {}
/** A refusal that only a faulty request gets. */
export class Mistake extends Refusal {}

function check(schema, value, code: string) {
  const { error } = schema.safeParse(value);
  if (error) throw new Mistake(code, { cause: error.message });
}

function pageOfMembers(all, { limit = 100, cursor = 0 }) {
  if (Number(limit) > 1000) throw new Mistake('invalid_limit');
  const end = Number(cursor) + Number(limit);
  return {
    members: all.slice(Number(cursor), end),
    response_metadata: { next_cursor: end < all.length ? String(end) : '' },
  };
}

export function createApi(workspace: Workspace) {
  function channelOf(id: string) {
    const channel = workspace.channels.get(id);
    if (!channel?.hasBot) throw new Refusal(channel ? 'not_in_channel' : 'channel_not_found');
    return channel;
  }
  function ownMessage({ channel, ts }) {
    const message = channelOf(channel).messages.find((message) => message.ts === ts);
    if (!message) throw new Refusal('message_not_found');
    if (message.user !== BOT.user) throw new Mistake('cant_update_message');
    return message;
  }
  function contentOf(args, maxText: number, mayUnfurl: boolean) {
    const { text, blocks, metadata } = args;
    if (!text && !blocks?.length) throw new Mistake('no_text');
    if (text?.length > maxText) throw new Mistake('msg_too_long');
    if (blocks) check(messageBlocks, blocks, 'invalid_blocks');
    if (blocks && workspace.toPost({ blocks }).text.length > 13_200) throw new Mistake('msg_blocks_too_long');
    if (metadata && !/^[\w-]+$/.test(metadata.event_type)) throw new Mistake('invalid_metadata_format');
    noteHazards(args, mayUnfurl);
    return { text, blocks, ...(metadata && { metadata }) };
  }
  function noteHazards(content, mayUnfurl: boolean) {
    for (const hazard of hazards(content, mayUnfurl))
      workspace.violations.push(`${hazard} in ${JSON.stringify(content)}`);
  }
  function shown(channel: string, message) {
    channelOf(channel).everShown.push(workspace.toPost(message).text);
    return { channel, ts: message.ts };
  }
  function publish(channel: string, thread_ts: string | undefined, content) {
    const { messages } = channelOf(channel);
    if (thread_ts && !messages.some(({ ts }) => ts === thread_ts)) throw new Mistake('cannot_reply_to_message');
    return shown(channel, workspace.addMessage(channel, { ...BOT, thread_ts, ...content }));
  }
  /** A stream is kept as one block for each task card, then one for its text. */
  function withChunks(before, { chunks = [], markdown_text }) {
    if (markdown_text) throw new Mistake('invalid_chunks');
    check(streamChunks, chunks, 'invalid_chunks');
    const all = [...before, ...chunks];
    if (Buffer.byteLength(all.map(({ text, title }) => text ?? title).join('')) > STREAM_BYTES)
      throw new Mistake('msg_too_long');
    const titles = new Map(all.filter(({ id }) => id).map(({ id, title }) => [id, title]));
    const text = all.map((chunk) => chunk.text ?? '').join('');
    const blocks = [...titles.values(), text].map((text) => ({ type: 'markdown', text }));
    noteHazards({ blocks }, true);
    return { chunks: all, blocks };
  }
  function append(args) {
    const message = ownMessage(args);
    const state = channelOf(args.channel).streams.get(args.ts);
    if (state !== 'open') throw new Refusal(args.chunks && state ? state : 'message_not_in_streaming_state');
    return shown(args.channel, Object.assign(message, withChunks(message.chunks, args)));
  }
  function page(messages, { oldest = '0', latest = '9', limit = 100, cursor = 0, include_all_metadata }, root?) {
    const inRange = messages.filter(({ ts }) => ts > oldest && ts < latest);
    const end = Number(cursor) + Number(limit);
    const has_more = end < inRange.length;
    return {
      messages: [root ?? [], inRange.slice(Number(cursor), end)].flat().map(({ chunks: _, metadata, ...message }) => ({
        ...message,
        metadata: include_all_metadata === 'true' ? metadata : undefined,
      })),
      has_more,
      response_metadata: { next_cursor: has_more ? String(end) : '' },
    };
  }
  function whisper(args) {
    workspace.whispers.push({
      ...contentOf(args, 40_000, false),
      channel: args.channel,
      user: args.user,
      thread_ts: args.thread_ts,
    });
    return { message_ts: workspace.newTs() };
  }
  /** The bot's DM is private too, so what lands there may be a private reply. */
  function publishNew(channel: string, thread_ts: string | undefined, content) {
    if (channel.startsWith('D') && (content.files || content.metadata) && !thread_ts) {
      workspace.whispers.push({ ...content, channel, user: `U${channel.slice(1)}`, isDirect: true });
    }
    return publish(channel, thread_ts, content);
  }

  const methods = {
    'auth.test': () => ({ user_id: BOT.user, bot_id: BOT.bot_id, team_id: TEAM, team: 'Fake Team' }),
    'apps.connections.open': () => ({ url: `${workspace.url.replace('http', 'ws')}/link` }),
    'users.info'(args) {
      const user = workspace.users.get(args.user);
      if (!user) throw new Refusal('user_not_found');
      return { user: { ...user, profile: { display_name: '' } } };
    },
    'users.list': (args) =>
      pageOfMembers(
        [...workspace.users.values()].filter(({ team_id }) => team_id === TEAM),
        args,
      ),
    'usergroups.users.list'({ usergroup }) {
      if (!workspace.groups.has(usergroup)) throw new Refusal('no_such_subteam');
      return { users: workspace.groups.get(usergroup) };
    },
    'conversations.info': ({ channel }) => ({
      channel: { id: channel, is_ext_shared: channelOf(channel).isConnected, is_private: channelOf(channel).isPrivate },
    }),
    'conversations.members': (args) => pageOfMembers(channelOf(args.channel).members, args),
    'conversations.open'({ users }) {
      methods['users.info']({ user: users });
      return { channel: { id: directChannel(users) } };
    },
    'conversations.history': (args) =>
      page(
        channelOf(args.channel)
          .messages.filter(({ thread_ts }) => !thread_ts)
          .reverse(),
        args,
      ),
    'conversations.replies'(args) {
      const { messages } = channelOf(args.channel);
      const root = messages.find(({ ts }) => ts === args.ts);
      if (!root) throw new Refusal('thread_not_found');
      return page(
        messages.filter(({ thread_ts }) => thread_ts === args.ts),
        args,
        root,
      );
    },
    'chat.postMessage'(args) {
      const mayUnfurl = args.unfurl_links !== 'false' || args.unfurl_media !== 'false';
      return publishNew(args.channel, args.thread_ts, contentOf(args, 40_000, mayUnfurl));
    },
    'chat.postEphemeral': (args) => channelOf(args.channel) && whisper(args),
    'chat.update'(args) {
      const message = ownMessage(args);
      if (channelOf(args.channel).streams.get(args.ts) === 'open') throw new Mistake('streaming_state_conflict');
      return shown(args.channel, Object.assign(message, contentOf(args, 4000, true)));
    },
    'chat.delete'(args) {
      const { messages, streams } = channelOf(args.channel);
      messages.splice(messages.indexOf(ownMessage(args)), 1);
      streams.delete(args.ts);
    },
    'chat.startStream'(args) {
      if (!args.thread_ts) throw new Mistake('invalid_arguments');
      for (const name of args.channel.startsWith('D') ? [] : ['recipient_user_id', 'recipient_team_id']) {
        if (!args[name]) throw new Mistake(`missing_${name}`);
      }
      const result = publish(args.channel, args.thread_ts, withChunks([], args));
      channelOf(args.channel).streams.set(result.ts, 'open');
      channelOf(args.channel).working.add(args.thread_ts);
      return result;
    },
    'chat.appendStream': append,
    'chat.stopStream'(args) {
      const result = append(args);
      const { thread_ts } = Object.assign(ownMessage(args), args.metadata && { metadata: args.metadata });
      channelOf(args.channel).streams.delete(args.ts);
      channelOf(args.channel).working.delete(thread_ts);
      return result;
    },
    'agents.sessions.setStatus'({ channel_id, thread_ts, status }) {
      if (!thread_ts) throw new Mistake('thread_ts_required');
      if (!['processing', 'active', 'suspended', 'closed'].includes(status)) throw new Mistake('invalid_status');
      channelOf(channel_id).working[status === 'processing' ? 'add' : 'delete'](thread_ts);
    },
    'views.open'({ trigger_id, view }) {
      const trigger = workspace.triggers.get(trigger_id);
      if (!trigger || trigger.view) throw new Mistake(trigger ? 'exchanged_trigger_id' : 'invalid_trigger_id');
      if (Date.now() - trigger.at > TRIGGER_MS) throw new Refusal('expired_trigger_id');
      check(modal, view, 'invalid_arguments');
      trigger.view = view;
    },
    'files.info'({ file }) {
      if (!workspace.files.has(file)) throw new Refusal('file_not_found');
      return { file: workspace.files.get(file).file };
    },
    'files.getUploadURLExternal'({ filename, length }) {
      if (!filename || !(Number(length) > 0)) throw new Mistake('missing_argument');
      const { id } = workspace.addFile({
        name: filename,
        mediaType: 'application/octet-stream',
        data: Buffer.alloc(0),
      });
      workspace.files.get(id).file.size = Number(length);
      return { file_id: id, upload_url: `${workspace.url}/upload/${id}` };
    },
    'files.completeUploadExternal'({ files, channel_id, thread_ts }) {
      const uploads = files.map(({ id }) => workspace.files.get(id));
      if (uploads.some((upload) => upload?.data.length !== upload?.file.size)) throw new Mistake('file_not_found');
      publishNew(channel_id, thread_ts, { text: '', files: uploads.map(({ file }) => file) });
    },
  };
  return { methods, whisper };
}
