import type { SettingsDocument } from './schema.ts';

/** Takes out of every bot the tools of servers, and the delegates, that are gone. What `kept` names stays, to be refused. */
export function dropDangling(document: SettingsDocument, kept: SettingsDocument = {}): void {
  const { servers = {}, bots = {} } = document;
  for (const [name, bot] of Object.entries(bots)) {
    const { tools = {}, delegates = [] } = kept.bots?.[name] ?? {};
    for (const id of Object.keys(bot.tools ?? {})) {
      if (!Object.hasOwn(servers, id.slice(0, id.indexOf('/'))) && !tools[id]) delete bot.tools?.[id];
    }
    bot.delegates &&= bot.delegates.filter((other) => isBot(bots, other) || delegates.includes(other));
  }
}

/** It exists without being configured. */
export const MAIN_BOT = 'main';

export const isBot = (bots: object, name: string): boolean => name === MAIN_BOT || Object.hasOwn(bots, name);
