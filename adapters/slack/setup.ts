import type { webApi } from '@slack/bolt';
import type { AdapterServices, SetupGuide } from '../../src/channel/adapter.ts';
import { UserError } from '../../src/support/errors.ts';
import { checkAppToken, signIn } from './tokens.ts';

type Manifest = webApi.AppsManifestCreateArguments['manifest'];

const DESCRIPTION = "Works with your team's tools, and asks before it changes anything.";
/** Only the agent status needs it. */
const OPTIONAL_SCOPE = 'assistant:write';

export const manifest = {
  display_information: { name: 'Errand', description: DESCRIPTION },
  features: {
    bot_user: { display_name: 'Errand', always_online: true },
    agent_view: { agent_description: DESCRIPTION },
    app_home: { messages_tab_enabled: true, messages_tab_read_only_enabled: false },
    // Escaping is what turns a typed @name or #channel into its id.
    slash_commands: [
      { command: '/errand', description: 'Use and manage Errand', usage_hint: 'help', should_escape: true },
    ],
  },
  oauth_config: {
    scopes: {
      bot: [
        'app_mentions:read',
        'assistant:write',
        'channels:history',
        'channels:read',
        'chat:write',
        'commands',
        'files:read',
        'files:write',
        'groups:history',
        'groups:read',
        'im:history',
        'im:write',
        'mpim:history',
        'mpim:read',
        'usergroups:read',
        'users:read',
      ],
    },
  },
  settings: {
    event_subscriptions: {
      bot_events: [
        'agent_session_stopped',
        'app_mention',
        'member_joined_channel',
        'member_left_channel',
        'message.channels',
        'message.groups',
        'message.im',
        'message.mpim',
        'subteam_members_changed',
        'user_change',
      ],
    },
    interactivity: { is_enabled: true },
    socket_mode_enabled: true,
    token_rotation_enabled: false,
  },
} satisfies Manifest;

/** What to do about the manifest's scopes that were not granted, if Slack has said which were. */
export function lackOfScopes(granted: string[] | undefined): { advice: string; isFatal: boolean } | undefined {
  const missing = manifest.oauth_config.scopes.bot.filter((scope) => granted?.includes(scope) === false);
  if (missing.length === 0) return undefined;
  return {
    advice: `The app lacks ${missing.join(', ')}: add that under OAuth & Permissions and reinstall it.`,
    isFatal: missing.some((scope) => scope !== OPTIONAL_SCOPE),
  };
}

/** Sets up Socket Mode, which needs no public address. */
export async function setUp(guide: SetupGuide, env: NodeJS.ProcessEnv, services: AdapterServices) {
  const link = `https://api.slack.com/apps?new_app=1&manifest_json=${encodeURIComponent(JSON.stringify(manifest))}`;
  guide.say(`1. Open this link, pick your workspace and create the app:\n${link}`);

  guide.say('2. Under Install App, install it to the workspace and copy the Bot User OAuth Token.');
  const SLACK_BOT_TOKEN = await guide.askSecret('Bot token (xoxb-…)', async (answer) => {
    const { bot } = await signIn({ ...env, SLACK_BOT_TOKEN: answer }, services);
    const lack = lackOfScopes(bot.scopes);
    if (lack?.isFatal) throw new UserError(lack.advice);
    guide.say(`The token belongs to ${bot.teamName}.`);
  });

  guide.say('3. Under Basic Information, App-Level Tokens, generate a token with the scope connections:write.');
  const SLACK_APP_TOKEN = await guide.askSecret('App-level token (xapp-…)', (answer) =>
    checkAppToken({ ...env, SLACK_APP_TOKEN: answer }, services),
  );

  guide.say('4. Once Errand is running, send it a direct message, or invite it to a channel and mention it.');
  return { SLACK_BOT_TOKEN, SLACK_APP_TOKEN };
}
