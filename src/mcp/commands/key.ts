import { z } from 'zod';
import { botNamed } from '../../agent/bots.ts';
import { command } from '../../commands/command.ts';
import { say } from '../../commands/reply.ts';
import { name as plainName } from '../../settings/values.ts';
import { UserError } from '../../support/errors.ts';
import { utcMinute } from '../../support/time.ts';
import { createKey, keysOf, revokeKey } from '../keys.ts';
import { botOrMain, requireConfigured, suggestBots } from './bot.ts';

export const shownOnce = (name: string, key: string): string =>
  `This is the key "${name}". It is shown only this once: \`${key}\``;

export const keyCommand = command({
  name: 'mcp key',
  summary: "Create, list or revoke a bot's keys",
  access: 'admin',
  input: z.object({
    action: z.enum(['create', 'list', 'revoke']).describe('What to do'),
    bot: botOrMain,
    name: plainName.describe('The name of the key').optional(),
  }),
  suggest: suggestBots,
  async run({ action, bot, name }, caller) {
    const { core, person } = caller;
    requireConfigured(caller, bot);
    if (action === 'list') {
      const lines = (await keysOf(core, bot)).map(
        (key) => `\`${key.name}\` made by \`${key.createdBy}\`, ${utcMinute(key.createdAt)}`,
      );
      return say(lines.join('\n') || `${bot} has no keys.`);
    }
    if (action === 'revoke') {
      if (!name) throw new UserError(`Say which key: \`/errand mcp key revoke ${bot} NAME\`.`);
      await revokeKey(core, bot, name, person.id);
      return say(`The key "${name}" no longer works.`);
    }

    const chosen = name ?? `key-${Date.now().toString(36)}`;
    const key = await createKey(core, bot, chosen, person.id);
    const unused = `\nKeys count only once you choose \`/errand mcp on ${bot} key\`.`;
    return say(shownOnce(chosen, key) + (botNamed(caller.settings, bot).mcp.access === 'key' ? '' : unused));
  },
});
