// Like its neighbours: plain edits of the settings document, to be run inside `settings.change`.
import { MAIN_BOT } from '../../agent/bots.ts';
import { dropDangling, isBot } from '../../settings/references.ts';
import type { SettingsDocument } from '../../settings/schema.ts';
import type { PROVIDERS } from '../../settings/values.ts';
import { UserError } from '../../support/errors.ts';
import { checkName, noSuch } from './named.ts';

export type BotDocument = NonNullable<SettingsDocument['bots']>[string];

export const botNames = ({ bots = {} }: { bots?: object }): string[] => [...new Set([MAIN_BOT, ...Object.keys(bots)])];

/** The bot's part of the document, to be edited. */
export function botIn(document: SettingsDocument, name: string): BotDocument {
  document.bots ??= {};
  if (!isBot(document.bots, name)) throw noSuch('bot', name, botNames(document));
  document.bots[name] ??= {};
  return document.bots[name];
}

export function createBot(document: SettingsDocument, name: string, bot: BotDocument = {}): void {
  checkName('bot', name, botNames(document));
  document.bots = { ...document.bots, [name]: bot };
}

export function deleteBot(document: SettingsDocument, name: string): void {
  if (name === MAIN_BOT) throw new UserError('`main` cannot be deleted. `/errand bot off main` silences it.');
  botIn(document, name);
  delete document.bots?.[name];
  dropDangling(document);
}

/** A setting given as undefined goes back to its default. */
export function setBot(document: SettingsDocument, name: string, settings: BotDocument): void {
  Object.assign(botIn(document, name), settings);
}

export function setProvider(
  document: SettingsDocument,
  name: string,
  provider: (typeof PROVIDERS)[number],
  access: { url?: string; apiKey?: string } | undefined,
): void {
  const bot = botIn(document, name);
  bot.providers = { ...bot.providers, [provider]: access };
}

/** Returns the bot that had the channel. */
export function unbindChannel(document: SettingsDocument, channel: string): string | undefined {
  const [name, bot] = Object.entries(document.bots ?? {}).find(([, bot]) => bot.channels?.includes(channel)) ?? [];
  if (bot) bot.channels = bot.channels?.filter((bound) => bound !== channel);
  return name;
}

/** Returns the bot that had the channel before. */
export function bindChannel(document: SettingsDocument, name: string, channel: string): string | undefined {
  const bot = botIn(document, name);
  if (bot.channels?.includes(channel)) return name;
  const earlier = unbindChannel(document, channel);
  bot.channels = [...(bot.channels ?? []), channel];
  return earlier;
}
