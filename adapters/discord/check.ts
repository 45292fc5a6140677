import { type APIApplication, Routes } from 'discord.js';
import type { AdapterServices } from '../../src/channel/adapter.ts';
import { UserError } from '../../src/support/errors.ts';
import { checkToken, createApi, credentialsFrom } from './api.ts';
import { INTENT_ADVICE, mayReadContent } from './intent.ts';

export async function check(env: NodeJS.ProcessEnv, services: AdapterServices): Promise<string[]> {
  const application = await checkToken(
    createApi(credentialsFrom(env, services)).get<APIApplication>(Routes.currentApplication()),
  );
  if (application.interactions_endpoint_url) {
    throw new UserError(
      'Discord sends clicks and commands to another address. Clear Interactions Endpoint URL in the Developer Portal.',
    );
  }
  return [`The token belongs to ${application.name}.`, ...(mayReadContent(application) ? [] : [INTENT_ADVICE])];
}
