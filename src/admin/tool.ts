import { z } from 'zod';
import { botNamed } from '../agent/bots.ts';
import type { Caller } from '../commands/action.ts';
import { command } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import { UserError } from '../support/errors.ts';
import { counted, cut } from '../support/text.ts';
import { overlaid, wildcardOf } from '../tools/ids.ts';
import { botOrMain as bot, suggestBots } from './bot-argument.ts';
import { type ListedTool, listedTools, toolIds, toolsNamed } from './catalogue.ts';
import { botIn } from './changes/bots.ts';
import { isOn, setTool, switchTools, type ToolDocument } from './changes/tools.ts';
import { itemsOf } from './names.ts';
import { AUDIENCE, describeTable, PROSE, setter, settingArguments, TIME, YES_NO } from './setting.ts';
import { change } from './steps.ts';
import { code, codes, shown } from './wording.ts';

const MAX_LISTED = 40;
const MAX_VALUE_CHARS = 120;

const table = {
  confirm: YES_NO,
  readOnly: YES_NO,
  guidance: PROSE,
  status: PROSE,
  timeout: TIME,
  community: YES_NO,
  withOutsiders: YES_NO,
  ...AUDIENCE,
};

const describeIds = (ids: string[]) => (ids.length > 5 ? counted(ids.length, 'tool') : codes(ids));

const tools = setter<{ bot: string; ids: string[] }>({
  verb: 'tool-set',
  table,
  label: ({ bot, ids }) => `${ids.length === 1 ? ids[0] : counted(ids.length, 'tool')} for ${bot}`,
  path: ({ bot, ids: [id = ''] }) => ['bots', bot, 'tools', id],
  write(document, { bot, ids }, settings) {
    for (const id of ids) setTool(document, bot, id, settings);
  },
  exceptions({ settings }, { bot, ids }, name) {
    const overriding = Object.entries(botNamed(settings, bot).tools)
      .filter(([id, own]) => name in own && !ids.includes(id) && ids.includes(wildcardOf(id)))
      .map(([id]) => id);
    return overriding.length > 0 ? `Not for those with a value of their own: ${describeIds(overriding)}.` : undefined;
  },
});

/** The bot's own entries count too, since a server may no longer list a tool. */
async function idsNamed(caller: Caller, bot: string, typed: string): Promise<string[]> {
  const known = [...new Set([...(await toolIds(caller)), ...Object.keys(botNamed(caller.settings, bot).tools)])];
  const ids = itemsOf(typed).flatMap((item) => toolsNamed(item, known));
  if (ids.length === 0) throw new UserError('Name a tool. See `/errand tool list`.');
  return ids;
}

function lineOf({ id, state, hints, setAside }: ListedTool, written: Record<string, ToolDocument>): string {
  const { enabled: _, confirm = true, ...settings } = overlaid(written, id) ?? {};
  const facts = [
    isOn(written, id) ? `on, ${confirm || state !== 'pinned' ? 'asks first' : 'runs unasked'}` : 'off',
    state !== 'pinned' && `${state}, and not accepted yet`,
    hints.readOnlyHint === true && !settings.readOnly && 'the server calls it read-only',
    setAside && `set aside: ${setAside}`,
    ...Object.entries(settings).map(([name, value]) => `${name}: ${cut(shown(value), MAX_VALUE_CHARS)}`),
  ];
  return `${code(id)} ${facts.filter(Boolean).join('; ')}`;
}

const list = command({
  name: 'tool list',
  summary: 'List tools and their settings',
  access: 'admin',
  input: z.object({ filter: z.string().describe('Part of a name').default(''), bot }),
  suggest: { bot: suggestBots },
  async run({ filter, bot }, caller) {
    const { tools: written = {} } = botIn(await caller.core.settings.document(), bot);
    const part = filter.toLowerCase().replace(/\*$/, '');
    const matching = (await listedTools(caller))
      .filter(({ id }) => id.toLowerCase().includes(part))
      .sort((a, b) => Number(isOn(written, b.id)) - Number(isOn(written, a.id)));
    if (matching.length === 0) return say('There are no such tools. See `/errand server list`.');
    const lines = matching.slice(0, MAX_LISTED).map((tool) => lineOf(tool, written));
    if (matching.length > MAX_LISTED) lines.push(`And ${matching.length - MAX_LISTED} more. Add part of a name.`);
    return say([`For ${bot}:`, ...lines].join('\n'));
  },
});

const switches = (['on', 'off'] as const).map((state) =>
  command({
    name: `tool ${state}`,
    summary: state === 'on' ? 'Give a bot tools' : 'Take tools from a bot',
    details: '`orders/get_*` is those that start so. `orders/*` is all, and those that the server adds later.',
    access: 'admin',
    input: z.object({ tools: z.string().describe('Each as server/tool'), bot }),
    rest: 'tools',
    suggest: { tools: toolIds, bot: suggestBots },
    async run({ tools: typed, bot }, caller) {
      const ids = await idsNamed(caller, bot, typed);
      await change(caller, (document) => switchTools(document, bot, ids, state === 'on'));
      return say(`Switched ${state} for ${bot}: ${describeIds(ids)}.`);
    },
  }),
);

const set = command({
  name: 'tool set',
  summary: "Change a tool's setting",
  details: describeTable(table),
  access: 'admin',
  input: z.object({ tool: z.string().describe('As server/tool'), ...settingArguments, bot }),
  rest: 'value',
  suggest: { tool: toolIds, setting: async () => Object.keys(table), bot: suggestBots },
  run: async ({ tool, setting, value, bot }, caller) =>
    tools.set(caller, { bot, ids: await idsNamed(caller, bot, tool) }, setting, value),
});

export const toolCommands = [list, ...switches, set];
export const toolActions = tools.actions;
