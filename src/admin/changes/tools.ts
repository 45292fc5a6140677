import type { SettingsDocument } from '../../settings/schema.ts';
import { UserError } from '../../support/errors.ts';
import { overlaid, wildcardOf } from '../../tools/ids.ts';
import { type BotDocument, botIn } from './bots.ts';

type Tools = NonNullable<BotDocument['tools']>;
export type ToolDocument = Tools[string];

function toolsIn(document: SettingsDocument, name: string): Tools {
  const bot = botIn(document, name);
  bot.tools ??= {};
  return bot.tools;
}

export function isOn(tools: Record<string, { enabled?: boolean }>, id: string): boolean {
  const tool = overlaid(tools, id);
  return tool !== undefined && tool.enabled !== false;
}

/**
 * Gives a bot tools, or takes them away. `server/*` stands for all of a server's, present and future. A tool that is
 * off keeps its settings, so that switching it on again cannot lose its approval rules.
 */
export function switchTools(document: SettingsDocument, bot: string, ids: string[], on: boolean): void {
  const tools = toolsIn(document, bot);
  const covered = (id: string) =>
    id === wildcardOf(id) ? [id, ...Object.keys(tools).filter((other) => wildcardOf(other) === id)] : [id];

  for (const id of ids.flatMap(covered)) {
    if (isOn(tools, id) === on) continue;
    const { enabled: _, ...settings } = tools[id] ?? {};
    if (Object.keys(settings).length > 0) tools[id] = settings;
    else delete tools[id];
    if (isOn(tools, id) === on) continue;
    tools[id] = settings;
    if (isOn(tools, id) !== on) tools[id] = { ...settings, enabled: on };
  }
}

/** A setting given as undefined goes back to that of `server/*`, or to its default. */
export function setTool(document: SettingsDocument, bot: string, id: string, settings: ToolDocument): void {
  const tools = toolsIn(document, bot);
  // Writing the entry would switch the tool on.
  if (!overlaid(tools, id)) throw new UserError(`${bot} does not have \`${id}\`. Use \`/errand tool on\` first.`);
  tools[id] = { ...tools[id], ...settings };
}
