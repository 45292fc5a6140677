import type { AdapterServices } from '../../src/channel/adapter.ts';
import { messageOf, UserError } from '../../src/support/errors.ts';
import { lackOfScopes } from './setup.ts';
import { checkAppToken, signIn } from './tokens.ts';
import { WEBHOOK_PATH } from './webhook.ts';

export async function check(env: NodeJS.ProcessEnv, services: AdapterServices): Promise<string[]> {
  const problems: string[] = [];
  const note = (error: unknown) => void problems.push(messageOf(error));

  const bot = (await signIn(env, services).catch(note))?.bot;
  const lack = lackOfScopes(bot?.scopes);
  if (lack?.isFatal) note(lack.advice);
  if (env.SLACK_APP_TOKEN) await checkAppToken(env, services).catch(note);
  else if (!env.SLACK_SIGNING_SECRET) note('Set SLACK_APP_TOKEN (Socket Mode) or SLACK_SIGNING_SECRET (HTTP).');
  if (!bot || problems.length > 0) throw new UserError(problems.join('\n'));

  const requestUrl = (services.publicUrl ?? "Errand's public address with ") + WEBHOOK_PATH;
  return [
    `The token belongs to ${bot.teamName}.`,
    ...(bot.scopes ? [] : ['Slack did not list its scopes, so they were not checked.']),
    ...(lack ? [`Threads show no status. ${lack.advice}`] : []),
    ...(env.SLACK_APP_TOKEN ? [] : [`Only Slack can check the signing secret. Its Request URL must be ${requestUrl}`]),
  ];
}
