import type { AdapterServices } from '../../src/channel/adapter.ts';
import { UserError } from '../../src/support/errors.ts';
import { createClient } from './client.ts';
import { readSettings } from './settings.ts';

const NO_GROUPS = 'It may not join groups. To change that, send /setjoingroups to @BotFather.';
const NO_MENTIONS =
  'Privacy mode hides mentions in groups from it. Send /setprivacy to @BotFather, or make it a group admin.';

export async function check(env: NodeJS.ProcessEnv, services: AdapterServices): Promise<string[]> {
  const settings = readSettings(env);
  const { me } = await createClient(settings, services);
  if (settings.webhookSecret && !services.publicUrl) {
    throw new UserError('A webhook needs ERRAND_PUBLIC_URL. Set it, or unset TELEGRAM_WEBHOOK_SECRET to poll.');
  }
  return [
    `The token belongs to @${me.username}.`,
    ...(me.can_join_groups ? [] : [NO_GROUPS]),
    ...(me.can_read_all_group_messages ? [] : [NO_MENTIONS]),
  ];
}
