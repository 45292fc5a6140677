// What the commands share: naming a bot, and changing how it is offered.
import { z } from 'zod';
import { botNamed, MAIN_BOT } from '../../agent/bots.ts';
import type { Caller } from '../../commands/action.ts';
import { UserError } from '../../support/errors.ts';
import type { McpSettings } from '../settings.ts';

export const botName = z.string().describe('The bot');
export const botOrMain = z.string().describe('The bot; by default main').default(MAIN_BOT);

export const suggestBots = {
  bot: async ({ settings }: Caller) => [...new Set([MAIN_BOT, ...Object.keys(settings.bots)])],
};

export const isOff = (name: string) =>
  new UserError(`MCP is off for ${name}. Turn it on with \`/errand mcp on ${name}\`.`);

/** For the URL and the keys, which a bot has only once it is in the settings. They can be changed while it is off. */
export function requireConfigured(caller: Caller, name: string): void {
  botNamed(caller.settings, name);
  if (!Object.hasOwn(caller.settings.bots, name)) throw isOff(name);
}

export async function changeOffer(caller: Caller, name: string, change: Partial<Omit<McpSettings, 'wait'>>) {
  botNamed(caller.settings, name);
  await caller.core.settings.change(caller.person.id, (document) => {
    const bot = document.bots?.[name];
    document.bots = { ...document.bots, [name]: { ...bot, mcp: { ...bot?.mcp, ...change } } };
  });
}
