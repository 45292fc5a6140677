import type { AdapterServices } from '../../src/channel/adapter.ts';
import { messageOf, UserError } from '../../src/support/errors.ts';
import { manifest } from './setup.ts';
import { checkAppToken, signIn } from './tokens.ts';
import { WEBHOOK_PATH } from './webhook.ts';

const STATUS_SCOPE = 'assistant:write';

export async function check(env: NodeJS.ProcessEnv, services: AdapterServices): Promise<string[]> {
  const problems: string[] = [];
  const note = (error: unknown) => void problems.push(messageOf(error));

  const bot = (await signIn(env, services).catch(note))?.bot;
  const missing = manifest.oauth_config.scopes.bot.filter((scope) => bot?.scopes?.includes(scope) === false);
  const lack = `The app lacks ${missing.join(', ')}: add that under OAuth & Permissions and reinstall it.`;
  if (missing.some((scope) => scope !== STATUS_SCOPE)) note(lack);
  if (env.SLACK_APP_TOKEN) await checkAppToken(env, services).catch(note);
  else if (!env.SLACK_SIGNING_SECRET) note('Set SLACK_APP_TOKEN (Socket Mode) or SLACK_SIGNING_SECRET (HTTP).');
  if (!bot || problems.length > 0) throw new UserError(problems.join('\n'));

  const requestUrl = (services.publicUrl ?? "Errand's public address with ") + WEBHOOK_PATH;
  return [
    `The token belongs to ${bot.teamName}.`,
    ...(bot.scopes ? [] : ['Slack did not list its scopes, so they were not checked.']),
    ...(missing.length > 0 ? [`Threads show no status. ${lack}`] : []),
    ...(env.SLACK_APP_TOKEN ? [] : [`Only Slack can check the signing secret. Its Request URL must be ${requestUrl}`]),
  ];
}
