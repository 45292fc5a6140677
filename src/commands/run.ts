import { z } from 'zod';
import { botFor } from '../agent/bots.ts';
import { isOpenTo } from '../approvals/policy.ts';
import type { Reply } from '../channel/content.ts';
import { startTurn } from '../channel/inbox.ts';
import { UserError } from '../support/errors.ts';
import type { JsonObject } from '../support/json.ts';
import { cut, didYouMean } from '../support/text.ts';
import { randomToken } from '../support/token.ts';
import { splitToolId } from '../tools/ids.ts';
import type { Tool } from '../tools/tool.ts';
import type { Action, Caller } from './action.ts';
import { command, requireMember } from './command.ts';
import { say } from './reply.ts';
import { fieldsFor, parseArguments, typedValues, usageOf } from './tool-arguments.ts';

const MAX_LISTED = 40;
const FORM_LIFETIME_MS = 3_600_000;

/** The tools that this person may use in this place, and the reason for each server that gives none. */
async function usableTools(caller: Caller) {
  const { core, settings } = caller;
  const standing = await requireMember(caller);
  const { name, bot } = botFor(core, settings, standing);
  const { tools, missing } = await core.toolbox.toolsOf(bot, settings);
  return {
    bot: name,
    usable: tools.filter((tool) => isOpenTo(tool, standing)),
    trouble: standing.circle === 'team' ? missing.map(({ server, reason }) => `\n${server}: ${reason}`).join('') : '',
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
      const asks = settings.rules?.length
        ? ' (has rules)'
        : settings.confirm !== false || unreviewed
          ? ' (asks first)'
          : '';
      return `\`${id}\` ${cut(offer.description.split('\n')[0] ?? '', 100)}${asks}`;
    });
    if (matching.length > MAX_LISTED) lines.push(`And ${matching.length - MAX_LISTED} more. Add part of a name.`);
    return say((lines.join('\n') || 'There are no such tools for you here.') + trouble);
  },
});

export const run = command({
  name: 'run',
  summary: 'Call a tool yourself',
  access: 'member',
  input: z.object({
    tool: z.string().describe('The name of the tool'),
    arguments: z.string().describe('name=value pairs, or a JSON object').default(''),
  }),
  rest: 'arguments',
  suggest: { tool: async (caller) => (await usableTools(caller)).usable.map(({ id }) => id) },
  async run({ tool: name, arguments: typed }, context) {
    const { bot, usable, trouble } = await usableTools(context);
    const tool = pickTool(usable, name, trouble);
    if (typed || !('problem' in tool.check({})))
      return call(context, context.id, bot, tool, parseArguments(typed, tool));

    const token = randomToken();
    await context.core.notes.set(`run:${token}`, tool.id, FORM_LIFETIME_MS);
    const title = cut(splitToolId(tool.id).name, 24);
    return {
      form: {
        action: `run:${token}`,
        title,
        intro: cut(tool.offer.description, 300),
        submitLabel: 'Run',
        fields: fieldsFor(tool),
      },
    };
  },
});

/** The form's token is the turn's key, so submitting it twice calls once. */
export const runFromForm: Action = async (context, [token]) => {
  const name = await context.core.notes.get<string>(`run:${token}`);
  if (!name) throw new UserError('This form has expired. Use `/errand run` again.');
  const { bot, usable, trouble } = await usableTools(context);
  const tool = pickTool(usable, name, trouble);
  return call(
    context,
    `${context.place.replyTo.platform}:form:${token}`,
    bot,
    tool,
    typedValues(context.values ?? {}, tool),
  );
};

async function call(
  { core, person: sender, place }: Caller,
  id: string,
  bot: string,
  tool: Tool,
  input: JsonObject,
): Promise<Reply> {
  const checked = tool.check(input);
  if ('problem' in checked) throw new UserError(`The arguments are not valid: ${checked.problem}\n${usageOf(tool)}`);
  const text = `/errand run ${tool.id} ${JSON.stringify(input)}`;
  await startTurn(core, { id, sender, place, bot, text, addressedTo: 'bot', call: { tool: tool.id, input } });
  return {};
}

/** By its id, or by its name alone where only one server has it. */
export function pickTool(usable: Tool[], name: string, trouble = ''): Tool {
  const [tool, ...others] = usable.filter(({ id }) => id === name || splitToolId(id).name === name);
  if (tool && others.length === 0) return tool;
  if (tool) throw new UserError(`Say which: ${[tool, ...others].map(({ id }) => `\`${id}\``).join(', ')}.`);
  const known = usable.map(({ id }) => (name.includes('/') ? id : splitToolId(id).name));
  throw new UserError(`There is no tool "${name}" here.${didYouMean(name, known)} See \`/errand tools\`.${trouble}`);
}
