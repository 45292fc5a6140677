import { z } from 'zod';
import { itemsOf, principalNamed } from '../../admin/names.ts';
import { botNamed } from '../../agent/bots.ts';
import type { Action } from '../../commands/action.ts';
import { command, requireAdmin } from '../../commands/command.ts';
import { question, say } from '../../commands/reply.ts';
import { botName, botOrMain, changeOffer, suggestBots } from './bot.ts';
import { SEARCH_WARNING } from './exposure.ts';

const search = command({
  name: 'mcp search',
  summary: "Let assistants search a bot's knowledge",
  access: 'admin',
  input: z.object({ state: z.enum(['on', 'off']).describe('Whether search is offered'), bot: botOrMain }),
  suggest: suggestBots,
  async run({ state, bot }, caller) {
    if (state === 'off') {
      await changeOffer(caller, bot, { search: false });
      return say(`Assistants can no longer search the knowledge of ${bot}.`);
    }
    botNamed(caller.settings, bot);
    const title = `Offer search on ${bot}?`;
    const buttons = [{ label: 'Offer search', action: `mcp-search:${bot}` }];
    return question({ title, text: SEARCH_WARNING, buttons });
  },
});

const offerSearch: Action = async (caller, [bot = '']) => {
  requireAdmin(caller);
  await changeOffer(caller, bot, { search: true });
  return say(`Assistants that can reach ${bot} can now search its knowledge.`);
};

const describe = command({
  name: 'mcp describe',
  summary: 'Tell assistants when to use a bot',
  access: 'admin',
  input: z.object({ bot: botName, text: z.string().describe('When should an assistant use this bot?').optional() }),
  rest: 'text',
  suggest: suggestBots,
  async run({ bot, text }, caller) {
    await changeOffer(caller, bot, { description: text || undefined });
    return say(text ? `Assistants are now told: ${text}` : `Assistants are now told the description of ${bot}.`);
  },
});

const approvers = command({
  name: 'mcp approvers',
  summary: 'Say who approves for callers with no sign-in',
  access: 'admin',
  input: z.object({ bot: botName, people: z.string().describe('People, groups, admins, or none') }),
  rest: 'people',
  suggest: suggestBots,
  async run({ bot, people }, caller) {
    const named = people === 'none' ? [] : itemsOf(people).map((typed) => principalNamed(typed, caller));
    await changeOffer(caller, bot, { approvers: named });
    const fate = named.length > 0 ? `go to ${named.map((name) => `\`${name}\``).join(', ')}` : 'are refused';
    return say(`When a caller who is not signed in asks ${bot}, calls that need approval now ${fate}.`);
  },
});

export const offerCommands = [search, describe, approvers];
export const offerActions = { 'mcp-search': offerSearch };
