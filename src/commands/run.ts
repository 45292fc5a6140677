import { z } from 'zod';
import { botFor } from '../agent/bots.ts';
import { splitToolId } from '../approvals/call.ts';
import { isOpenTo } from '../approvals/policy.ts';
import { startTurn } from '../channel/inbox.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { isObject, type Json, type JsonObject } from '../support/json.ts';
import { cut, didYouMean } from '../support/text.ts';
import type { Tool } from '../tools/tool.ts';
import type { Caller } from './action.ts';
import { command, requireMember } from './command.ts';
import { wordsOf } from './parse.ts';
import { say } from './reply.ts';

const MAX_LISTED = 40;

/** The tools that this person may use in this place, and the reason for each server that gives none. */
async function usableTools(caller: Caller) {
  const { core, settings } = caller;
  const standing = await requireMember(caller);
  const { tools, missing } = await core.toolbox.toolsOf(botFor(core, settings).bot, settings);
  return {
    usable: tools.filter((tool) => isOpenTo(tool, standing)),
    trouble: standing.circle === 'team' ? missing.map(({ reason }) => `\n${reason}`).join('') : '',
  };
}

export const tools = command({
  name: 'tools',
  summary: 'List the tools that you can use here',
  access: 'member',
  input: z.object({ filter: z.string().describe('Part of a name').optional() }),
  async run({ filter = '' }, context) {
    const { usable, trouble } = await usableTools(context);
    const matching = usable.filter(({ id }) => id.toLowerCase().includes(filter.toLowerCase()));
    const lines = matching.slice(0, MAX_LISTED).map(({ id, offer, settings, unreviewed }) => {
      const asks = settings.confirm !== false || unreviewed;
      return `\`${id}\` ${cut(offer.description.split('\n')[0] ?? '', 100)}${asks ? ' (asks first)' : ''}`;
    });
    if (matching.length > MAX_LISTED) lines.push(`And ${matching.length - MAX_LISTED} more. Add part of a name.`);
    return say((lines.join('\n') || 'There are no such tools for you here.') + trouble);
  },
});

export const run = command({
  name: 'run',
  summary: 'Call a tool yourself, with the usual confirmation',
  access: 'member',
  input: z.object({
    tool: z.string().describe('The name of the tool'),
    arguments: z.string().describe('name=value pairs, or a JSON object').default(''),
  }),
  rest: 'arguments',
  suggest: { tool: async (caller) => (await usableTools(caller)).usable.map(({ id }) => id) },
  async run({ tool: name, arguments: typed }, context) {
    const { usable, trouble } = await usableTools(context);
    const tool = pick(usable, name, trouble);
    const input = parseArguments(typed, tool);
    const checked = tool.check(input);
    if ('problem' in checked) throw new UserError(`The arguments are not valid: ${checked.problem}\n${usageOf(tool)}`);

    const { id, person: sender, place } = context;
    const text = `/errand run ${tool.id} ${typed}`.trim();
    await startTurn(context.core, { id, sender, place, text, addressedTo: 'bot', call: { tool: tool.id, input } });
    return {};
  },
});

function pick(usable: Tool[], name: string, trouble: string): Tool {
  const [tool, ...others] = usable.filter(({ id }) => id === name || splitToolId(id).name === name);
  if (tool && others.length === 0) return tool;
  if (tool) throw new UserError(`Say which: ${[tool, ...others].map(({ id }) => `\`${id}\``).join(', ')}.`);
  const known = usable.map(({ id }) => (name.includes('/') ? id : splitToolId(id).name));
  throw new UserError(`You have no tool "${name}" here.${didYouMean(name, known)} See \`/errand tools\`.${trouble}`);
}

const propertiesOf = ({ offer: { inputSchema } }: Tool) =>
  isObject(inputSchema.properties) ? inputSchema.properties : {};

const usageOf = (tool: Tool) =>
  `Usage: \`${['/errand run', tool.id, ...Object.keys(propertiesOf(tool)).map((name) => `${name}=…`)].join(' ')}\``;

function parseArguments(typed: string, tool: Tool): JsonObject {
  if (typed.startsWith('{')) {
    try {
      return JSON.parse(typed.includes('"') ? typed : typed.replace(/[“”]/g, '"'));
    } catch (error) {
      throw new UserError(`The arguments are not valid JSON: ${messageOf(error)}`);
    }
  }
  const properties = propertiesOf(tool);
  const pairs = wordsOf(typed).map(({ name, value }) => {
    if (!name) throw new UserError(`Write "${value}" as name=value.\n${usageOf(tool)}`);
    return [name, takesText(properties[name]) ? value : parseValue(value)];
  });
  return Object.fromEntries(pairs);
}

/** Where text will do, `1042` and `007` stay as they were typed. */
function takesText(schema: Json | undefined): boolean {
  if (!isObject(schema)) return false;
  const choices = [schema.anyOf, schema.oneOf].flat();
  return [schema.type].flat().includes('string') || choices.some(takesText);
}

function parseValue(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
