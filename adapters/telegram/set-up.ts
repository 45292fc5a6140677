import type { AdapterServices, SetupGuide } from '../../src/channel/adapter.ts';
import { createClient } from './client.ts';
import { readSettings } from './settings.ts';

const BOTFATHER_STEPS = `1. Open https://t.me/BotFather and send /newbot.
2. Give the bot a name, then a username that ends in "bot".
3. Copy the token from BotFather's answer.`;

const PRIVACY_ADVICE = `Privacy mode is on, so in a group the bot hears only its commands, such as /ask, and replies to its messages.
For it to hear @mentions too, send /setprivacy to BotFather and choose Disable before you add it, or make it a group admin.`;

export async function setUp(guide: SetupGuide, env: NodeJS.ProcessEnv, services: AdapterServices) {
  const signIn = (token: string) => createClient(readSettings({ ...env, TELEGRAM_BOT_TOKEN: token }), services);

  guide.say(BOTFATHER_STEPS);
  const token = await guide.askSecret('Bot token', async (answer) => void (await signIn(answer)));
  const { me } = await signIn(token);

  guide.say(`Once Errand is running, write to the bot at https://t.me/${me.username}`);
  guide.say(
    me.can_join_groups
      ? `Add it to a group with https://t.me/${me.username}?startgroup=errand`
      : 'The bot may not join groups. To change that, send /setjoingroups to BotFather.',
  );
  if (!me.can_read_all_group_messages) guide.say(PRIVACY_ADVICE);
  return { TELEGRAM_BOT_TOKEN: token.trim() };
}
