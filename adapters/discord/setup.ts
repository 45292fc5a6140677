import { type APIApplication, OAuth2Routes, PermissionsBitField, Routes } from 'discord.js';
import type { AdapterServices, SetupGuide } from '../../src/channel/adapter.ts';
import { checkToken, createApi, credentialsFrom } from './api.ts';
import { INTENT_ADVICE, mayReadContent } from './intent.ts';

const PERMISSIONS = PermissionsBitField.resolve([
  'ViewChannel',
  'SendMessages',
  'CreatePublicThreads',
  'SendMessagesInThreads',
  'ReadMessageHistory',
  'AttachFiles',
]);

const STEPS = `1. Open https://discord.com/developers/applications and choose New Application.
2. On its Bot page, switch on Message Content Intent and save. This is optional: it lets people follow up without a mention.
3. On the same page, choose Reset Token and copy the token.`;

export async function setUpDiscord(
  guide: SetupGuide,
  env: NodeJS.ProcessEnv,
  services: AdapterServices,
): Promise<Record<string, string>> {
  const applicationOf = (token: string) =>
    checkToken(
      createApi({ ...credentialsFrom(env, services), token }).get<APIApplication>(Routes.currentApplication()),
    );

  guide.say(STEPS);
  const token = await guide.askSecret('Bot token', async (answer) => void (await applicationOf(answer)));
  const application = await applicationOf(token);

  const invite = new URLSearchParams({
    client_id: application.id,
    scope: 'bot applications.commands',
    permissions: String(PERMISSIONS),
  });
  guide.say(`4. Add ${application.name} to your server:\n${OAuth2Routes.authorizationURL}?${invite}`);
  if (!mayReadContent(application)) guide.say(INTENT_ADVICE);
  return { DISCORD_TOKEN: token };
}
