// The state of the fake Slack: its people, channels, messages and files.
import { read } from './slack-blocks.ts';

export const TEAM = 'T0TEAM';
export const OTHER_TEAM = 'T0OTHER';
export const BOT = { user: 'U0ERRAND', bot_id: 'B0ERRAND', bot_profile: { name: 'Errand' } };
export const SECRETS = { bot: 'xoxb-fake-bot-token', app: 'xapp-fake-app-token', signing: 'fake-signing-secret' };

/** The stranger is another company's admin, met in a shared channel. */
export const USERS = {
  alice: { id: 'U0ALICE', team_id: TEAM, real_name: 'Alice', tz: 'Europe/Berlin' },
  bob: { id: 'U0BOB', team_id: TEAM, real_name: 'Bob' },
  admin: { id: 'U0ADMIN', team_id: TEAM, real_name: 'Admin' },
  stranger: { id: 'U0STRANGER', team_id: OTHER_TEAM, real_name: 'Stranger', is_admin: true },
  guest: { id: 'U0GUEST', team_id: TEAM, real_name: 'Guest', is_restricted: true },
  former: { id: 'U0FORMER', team_id: TEAM, real_name: 'Former', deleted: true },
};

export const directChannel = (user: string) => `D${user.slice(1)}`;

export type Workspace = ReturnType<typeof createWorkspace>;

export function createWorkspace() {
  let lastMicros = 0;
  let count = 0;
  const workspace = {
    url: '',
    violations: [] as string[],
    /** Every Web API call that came with the right token. */
    calls: [],
    channels: new Map(Object.values(USERS).map(({ id }) => [directChannel(id), newChannel()])),
    users: new Map(Object.values(USERS).map((user) => [user.id, { ...user }])),
    /** The members of each user group. */
    groups: new Map<string, string[]>(),
    files: new Map(),
    /** Open interactions, by trigger id. Each collects its modal. */
    triggers: new Map(),
    /** What only one person sees, in order. */
    whispers: [],
    newId: (prefix: string) => `${prefix}${String(++count).padStart(6, '0')}`,
    newTs() {
      lastMicros = Math.max(lastMicros + 1, Date.now() * 1000);
      return String(lastMicros).replace(/\d{6}$/, '.$&');
    },
    addChannel(isConnected = false) {
      const id = workspace.newId('C');
      workspace.channels.set(id, { ...newChannel(), isConnected });
      return id;
    },
    addMessage(channel: string, fields) {
      const message = { type: 'message', ts: workspace.newTs(), ...fields };
      workspace.channels.get(channel).messages.push(message);
      return message;
    },
    addFile({ name, mediaType, data }) {
      const id = workspace.newId('F');
      const file = {
        id,
        name,
        mimetype: mediaType,
        size: data.length,
        url_private_download: `${workspace.url}/files/${id}`,
      };
      workspace.files.set(id, { file, data });
      return file;
    },
    toPost(message) {
      const blocks = message.blocks?.length ? message.blocks : [{ type: 'mrkdwn', text: message.text ?? '' }];
      return {
        text: blocks
          .map(read)
          .filter(Boolean)
          .join('\n')
          .replace(/[\u200b\u2060]/g, ''),
        buttons: buttonsOf(message).map(({ text, url }) => ({ label: text.text, url })),
        files: (message.files ?? []).map(({ id, name }) => ({ name, data: workspace.files.get(id).data })),
      };
    },
  };
  return workspace;
}

export const buttonsOf = (message) =>
  (message.blocks ?? []).flatMap((block) => (block.type === 'actions' ? block.elements : []));

const newChannel = () => ({
  messages: [],
  everShown: [] as string[],
  holds: new Map(),
  /** Threads whose agent status is `processing`. */
  working: new Set<string>(),
  /** Open streams, and those that a person stopped, by timestamp. */
  streams: new Map<string, 'open' | 'stopped_by_user'>(),
  spoils: [],
  hasBot: true,
  members: [BOT.user, USERS.alice.id, USERS.bob.id, USERS.admin.id],
});
