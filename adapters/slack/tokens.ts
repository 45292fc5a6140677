import type { AdapterServices } from '../../src/channel/adapter.ts';
import { messageOf, UserError } from '../../src/support/errors.ts';
import { Client, type Slack } from './client.ts';
import { SlackRefusal } from './errors.ts';

type TokenKind = { variable: string; prefix: string; source: string };

const BOT_TOKEN: TokenKind = {
  variable: 'SLACK_BOT_TOKEN',
  prefix: 'xoxb-',
  source: 'the Bot User OAuth Token under OAuth & Permissions',
};
const APP_TOKEN: TokenKind = {
  variable: 'SLACK_APP_TOKEN',
  prefix: 'xapp-',
  source: 'an app-level token with the scope connections:write, under Basic Information',
};

/** Checks the bot token and learns whose it is. */
export function signIn(env: NodeJS.ProcessEnv, services: AdapterServices): Promise<Slack> {
  return tryToken(BOT_TOKEN, env, services, async (web) => {
    const { user_id = '', team_id = '', team = team_id, response_metadata } = await web.auth.test();
    return {
      ...services,
      web,
      bot: { userId: user_id, teamId: team_id, teamName: team, scopes: response_metadata?.scopes },
    };
  });
}

export async function checkAppToken(env: NodeJS.ProcessEnv, services: AdapterServices): Promise<void> {
  await tryToken(APP_TOKEN, env, services, (web) => web.apps.connections.open());
}

async function tryToken<Result>(
  { variable, prefix, source }: TokenKind,
  env: NodeJS.ProcessEnv,
  services: AdapterServices,
  use: (web: Client) => Promise<Result>,
): Promise<Result> {
  const token = env[variable] ?? '';
  const fix = `copy ${source} at https://api.slack.com/apps`;
  if (!token.startsWith(prefix) || !/^[\w-]+$/.test(token)) {
    throw new UserError(`${variable} must be a token that starts with ${prefix}: ${fix}.`);
  }
  const web = new Client(token, env, services);
  try {
    return await use(web);
  } catch (error) {
    if (error instanceof SlackRefusal) throw new UserError(`Slack refused ${variable} (${error.code}): ${fix}.`);
    throw new UserError(`${variable} could not be checked with Slack. ${messageOf(error)}`);
  }
}
