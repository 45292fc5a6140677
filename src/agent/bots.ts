import { admits, type Standing } from '../access/standing.ts';
import type { Core } from '../core.ts';
import { MAIN_BOT } from '../settings/references.ts';
import { type BotSettings, DEFAULT_BOT, type Settings } from '../settings/schema.ts';
import { UserError } from '../support/errors.ts';
import { didYouMean } from '../support/text.ts';

export { MAIN_BOT };

/** `billing: …`, `billing, …` or `@billing …` */
const ADDRESS = /^\s*(?:@([\w-]+)[:,]?|([\w-]+)[:,])\s/;

export function botNamed({ bots }: Settings, name: string): BotSettings {
  if (Object.hasOwn(bots, name)) return bots[name] as BotSettings;
  if (name === MAIN_BOT) return DEFAULT_BOT;
  throw new UserError(`There is no bot called "${name}".${didYouMean(name, Object.keys(bots))}`);
}

export const isAvailable = (bot: BotSettings, standing: Standing): boolean => bot.enabled && admits(bot, standing);

/** The bot that a message addresses by name. */
export function botAddressedIn({ bots }: Settings, text: string): string | undefined {
  const [, at, plain] = ADDRESS.exec(text) ?? [];
  const typed = (at ?? plain)?.toLowerCase();
  return typed && [MAIN_BOT, ...Object.keys(bots)].find((name) => name.toLowerCase() === typed);
}

/** The bot that was asked for, or else the one for this place, provided that this person may use it here. */
export function botFor({ chosenBot }: Pick<Core, 'chosenBot'>, settings: Settings, standing: Standing, asked?: string) {
  const boundTo = (place: string) =>
    Object.keys(settings.bots).find((name) => settings.bots[name]?.channels.includes(place));
  const name = asked ?? chosenBot ?? standing.places.map(boundTo).find(Boolean) ?? MAIN_BOT;
  const bot = botNamed(settings, name);
  if (!bot.enabled) throw new UserError(`The bot "${name}" is switched off.`);
  if (!admits(bot, standing)) throw new UserError(`The bot "${name}" is not open to you here. Ask an Errand admin.`);
  return { name, bot };
}
