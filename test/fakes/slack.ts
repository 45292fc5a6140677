// A loopback Slack that refuses what the real one refuses.
import { once } from 'node:events';
import { vi } from 'vitest';
import type { Chat, FakePlatform, SayOptions, Who } from './platform.ts';
import { escapeEntities } from './slack-blocks.ts';
import { createDelivery } from './slack-delivery.ts';
import { createInteractions } from './slack-interactions.ts';
import { createSlackServer, type Fault } from './slack-server.ts';
import { BOT, buttonsOf, createWorkspace, directChannel, OTHER_TEAM, SECRETS, TEAM, USERS } from './slack-workspace.ts';

const OTHER_BOT = { user: 'U0ALERTS', bot_id: 'B0ALERTS', bot_profile: { name: 'Alerts' } };

export async function startFakeSlack({ mode }: { mode: 'http' | 'socket' }) {
  const workspace = createWorkspace();
  const { server, faults } = createSlackServer(workspace);
  const delivery = createDelivery(mode, server);
  const interactions = createInteractions(workspace, delivery.deliver);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  workspace.url = `http://127.0.0.1:${server.address().port}`;

  const envelope = (event, team_id = TEAM) => ({
    type: 'event_callback',
    team_id,
    event_id: workspace.newId('Ev'),
    authorizations: [{ team_id: TEAM, user_id: BOT.user, is_bot: true }],
    event: { event_ts: workspace.newTs(), ...event },
  });
  const emit = (event, team_id = TEAM) => {
    const payload = envelope(event, team_id);
    return delivery.deliver('events_api', () => payload);
  };

  /** A token reaches one workspace, so "elsewhere" is a channel shared with another company, and all there are its people. */
  function openChat(channel: string, elsewhere = false) {
    const state = workspace.channels.get(channel);
    const isDirect = channel.startsWith('D');
    const idOf = (who: keyof typeof USERS) => USERS[elsewhere ? 'stranger' : who].id;
    const ownMessages = () => state.messages.filter(({ user }) => user === BOT.user);
    let root: string | undefined;

    /** Puts a message in the chat as Slack would store it, without telling the app. */
    function add(fields) {
      const message = workspace.addMessage(channel, { thread_ts: root, ...fields });
      if (!isDirect) root ??= message.ts;
      return message;
    }

    async function say(who: keyof typeof USERS, words: string, { mention, files, asBot }: SayOptions = {}) {
      const prefix = mention ? `<@${mention === 'bot' ? BOT.user : USERS[mention].id}> ` : '';
      const message = add({
        ...(asBot ? OTHER_BOT : { user: idOf(who) }),
        text: prefix + toSlackText(words),
        ...(files && { subtype: 'file_share', files: files.map(workspace.addFile) }),
      });
      const mentionsBot = mention === 'bot' && !isDirect;
      const channel_type = isDirect ? 'im' : 'channel';
      async function announce(team_id: string) {
        const copies = [{ channel_type }, ...(mentionsBot ? [{ type: 'app_mention', subtype: undefined }] : [])];
        await Promise.all(copies.map((copy) => emit({ ...message, channel, ...copy }, team_id)));
      }
      await announce(TEAM);
      return {
        // As in a shared channel, the repeat comes under the other team.
        redeliver: () => announce(OTHER_TEAM),
        async edit(text: string) {
          const previous_message = { ...message };
          Object.assign(message, {
            text: prefix + toSlackText(text),
            edited: { user: message.user, ts: workspace.newTs() },
          });
          await emit({
            type: 'message',
            subtype: 'message_changed',
            ts: workspace.newTs(),
            channel,
            channel_type,
            message,
            previous_message,
          });
          if (mentionsBot) await emit({ ...message, channel, type: 'app_mention' });
        },
      };
    }

    function join(user: string) {
      state.members.push(user);
      return emit({ type: 'member_joined_channel', channel, user });
    }

    const chat = {
      channelId: `slack:${channel}`,
      addGuest: () => join(USERS.guest.id),
      say,
      posts: () => ownMessages().map(workspace.toPost),
      everShown: () => [...state.everShown],
      spinning: () => state.working.size > 0 || [...state.streams.values()].includes('open'),
      async button(label, nth = 0) {
        const find = () => {
          const all = ownMessages().flatMap((message) => buttonsOf(message).map((button) => ({ message, button })));
          const found = all.filter(({ button }) => button.text.text === label)[nth];
          if (!found) throw new Error(`No button "${label}" among ${JSON.stringify(chat.posts())}`);
          return found;
        };
        const { message, button } = await vi.waitFor(find, { timeout: 30_000, interval: 20 });
        return (who: Who) => interactions.click(idOf(who), channel, message, button);
      },
      command: (who, text) => interactions.command(idOf(who), channel, toSlackText(text)),
      spoilSend: (how, skip = 0) => void state.spoils.push({ how, skip }),
    } satisfies Chat;

    return {
      ...chat,
      channel,
      add,
      members: state.members,
      /** Ends the open streams, as Slack does after some minutes. */
      expireStreams: () => state.streams.clear(),
      pressStop(who: Who) {
        const streaming_message_ts = [...state.streams.keys()];
        for (const ts of streaming_message_ts) state.streams.set(ts, 'stopped_by_user');
        const [thread_ts = root] = state.working;
        return emit({ type: 'agent_session_stopped', channel, thread_ts, user: idOf(who), streaming_message_ts });
      },
      /** Keeps the next call of this method here on its way, until `pass` lets it arrive or `fail` gives it a 500. */
      hold: (method: string) => new Promise((resolve) => void state.holds.set(method, resolve)),
      makePrivate() {
        state.isPrivate = true;
      },
      removeBot() {
        state.hasBot = false;
      },
    };
  }

  const platform = {
    name: 'slack',
    env: {
      SLACK_API_URL: `${workspace.url}/api/`,
      SLACK_BOT_TOKEN: SECRETS.bot,
      ...(mode === 'http' ? { SLACK_SIGNING_SECRET: SECRETS.signing } : { SLACK_APP_TOKEN: SECRETS.app }),
    },
    spaces: [],
    people: Object.fromEntries(Object.entries(USERS).map(([who, { id }]) => [who, `slack:${id}`])) as Record<
      keyof typeof USERS,
      string
    >,
    pointAt: delivery.pointAt,
    thread: (where = 'team') => openChat(workspace.addChannel(where === 'elsewhere'), where === 'elsewhere'),
    direct: (who: Who) => openChat(directChannel(USERS[who].id)),
    group(...members: Who[]) {
      const id = workspace.newId('S');
      const fill = (people: Who[]) =>
        workspace.groups.set(
          id,
          people.map((who) => USERS[who].id),
        );
      fill(members);
      return {
        id: `slack:group:${id}`,
        async set(...people: Who[]) {
          fill(people);
          await emit({ type: 'subteam_members_changed', subteam_id: id });
        },
      };
    },
    violations: workspace.violations,
    async close() {
      delivery.close();
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  } satisfies FakePlatform;

  return {
    ...platform,
    calls: workspace.calls,
    files: workspace.files,
    users: workspace.users,
    /** Changes an account, as with `{ deleted: true }`, and resolves once Errand has acknowledged that. */
    changeUser: (who: keyof typeof USERS, fields) =>
      emit({ type: 'user_change', user: Object.assign(workspace.users.get(USERS[who].id), fields) }),
    emit,
    /** Delivers an event once, and says whether it was acknowledged. */
    offer: (event) => delivery.deliverOnce('events_api', envelope(event), 0),
    acknowledged: delivery.acknowledged,
    endSockets: delivery.endSockets,
    /** Spoils the next calls of a Web API method, in any channel, after letting `skip` of them through. */
    spoil: (method: string, how: Fault, times = 1, skip = 0) => void faults.push({ method, how, times, skip }),
  };
}

/** What Slack's composer makes of typed text. */
const toSlackText = (typed: string) => escapeEntities(typed).replace(/https?:\/\/[^\s"']+/g, '<$&>');
