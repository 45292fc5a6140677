import { z } from 'zod';
import { botNamed } from '../agent/bots.ts';
import type { Caller } from '../commands/action.ts';
import { command } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import { DEFAULT_BOT } from '../settings/schema.ts';
import { UserError } from '../support/errors.ts';
import { suggestBots } from './bot-argument.ts';
import { setLimit } from './changes/limits.ts';
import { NUMBER, readSetting, settingNamed } from './setting.ts';
import { change } from './steps.ts';
import { code } from './wording.ts';

const bot = z.string().describe('A bot, not the organisation').optional();

function limitsOf({ core }: Caller, bot?: string): Record<string, number> {
  const settings = core.settings.known();
  return bot ? botNamed(settings, bot).limits : settings.limits;
}

const lineOf = ([limit, value]: [string, number | undefined]) => `${code(limit)} ${value?.toLocaleString('en-US')}`;

const allLimits = (caller: Caller) => Object.keys({ ...limitsOf(caller), ...DEFAULT_BOT.limits });

const list = command({
  name: 'limit list',
  summary: 'List the limits',
  access: 'admin',
  input: z.object({ bot }),
  suggest: { bot: suggestBots },
  async run({ bot }, caller) {
    const heading = bot ? `The limits of ${bot}:` : "The organisation's limits (name a bot to see its own):";
    return say([heading, ...Object.entries(limitsOf(caller, bot)).map(lineOf)].join('\n'));
  },
});

const set = command({
  name: 'limit set',
  summary: 'Change a limit',
  access: 'admin',
  input: z.object({ limit: z.string().describe('The limit'), value: z.string().describe('A number, or default'), bot }),
  suggest: { limit: async (caller) => allLimits(caller), bot: suggestBots },
  async run({ limit: typed, value, bot }, caller) {
    const limit = settingNamed(typed, allLimits(caller));
    if (!(limit in limitsOf(caller, bot))) {
      const fix = bot ? 'the whole organisation. Leave out the bot' : 'one bot. Add `bot=NAME`';
      throw new UserError(`${code(limit)} is set for ${fix}.`);
    }
    await change(caller, (document) =>
      setLimit(document, bot, limit, readSetting(NUMBER, value, caller) as number | undefined),
    );
    return say(`For ${bot ?? 'the organisation'}: ${lineOf([limit, limitsOf(caller, bot)[limit]])}`);
  },
});

export const limitCommands = [list, set];
