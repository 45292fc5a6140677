import { botNamed } from '../../agent/bots.ts';
import type { FileContent } from '../../channel/content.ts';
import type { Caller } from '../../commands/action.ts';
import { cut } from '../../support/text.ts';
import type { Tool } from '../../tools/tool.ts';

/** For each list of names, so that all of them fit on one card. */
const MAX_LIST_CHARACTERS = 450;

export const SEARCH_WARNING =
  "Search skips the bot's instructions, and shares all of its knowledge as written with everyone who can reach its MCP URL.";

type Exposure = { label: string; names: string[] }[];

/** What opening a bot puts within reach of assistants: a heading and its names, for each kind that it has. */
export async function exposureOf(caller: Caller, name: string): Promise<Exposure> {
  const bot = botNamed(caller.settings, name);
  const { tools, missing } = await caller.core.toolbox.toolsOf(bot, caller.settings);
  const reachable = tools.filter(
    ({ settings: { where } }) => where?.some((place) => place === 'mcp' || place === `mcp:${name}`) ?? true,
  );
  const idsOf = (wanted: (tool: Tool) => boolean) => reachable.filter(wanted).map(({ id }) => id);
  // A rule may let a call through unasked, so a tool that has rules is listed by itself.
  const hasRules = ({ settings }: Tool) => Boolean(settings.rules?.length);
  const runsUnasked = ({ settings }: Tool) => settings.confirm === false;

  return [
    {
      label: 'Tools that run without asking',
      names: [...idsOf((tool) => !hasRules(tool) && runsUnasked(tool)), ...bot.builtIns],
    },
    { label: 'Tools that follow their own rules', names: idsOf(hasRules) },
    { label: 'Tools that need approval', names: idsOf((tool) => !hasRules(tool) && !runsUnasked(tool)) },
    { label: 'Servers whose tools follow once they are listed', names: missing.map(({ server }) => server) },
    { label: 'Bots that it can hand a question to', names: bot.delegates },
  ].filter(({ names }) => names.length > 0);
}

export function listed(names: string[]): string {
  return cut(names.join(', '), MAX_LIST_CHARACTERS, `… (${names.length} in all)`);
}

/** Every name, when the card had no room for them all. */
export function fullListOf(exposure: Exposure): FileContent | undefined {
  if (exposure.every(({ names }) => listed(names) === names.join(', '))) return undefined;
  const text = exposure.map(({ label, names }) => [`${label}:`, ...names].join('\n')).join('\n\n');
  return { name: 'reachable.txt', mediaType: 'text/plain', data: Buffer.from(text) };
}
