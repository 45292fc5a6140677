import { z } from 'zod';
import { isAdmin } from '../access/people.ts';
import { type Standing, standingOf } from '../access/standing.ts';
import type { Reply } from '../channel/content.ts';
import type { CommandRequest, CommandSummary } from '../channel/host.ts';
import type { Core } from '../core.ts';
import { UserError } from '../support/errors.ts';
import type { Caller } from './action.ts';

export type CommandContext = Caller & Pick<CommandRequest, 'id' | 'attachment'>;

/** A command, once. Slash commands, the CLI and help are all derived from it. */
export interface Command<Input extends z.ZodObject = z.ZodObject> {
  name: CommandSummary['name'];
  summary: string;
  /** More for `help COMMAND` and the reference, as sentences in which only backticks are markup. */
  details?: string;
  /** A member is anyone whom the bot would answer in this place. */
  access: 'anyone' | 'member' | 'admin';
  /** It is for whoever has a shell on Errand's machine, and is not registered with any platform. */
  shellOnly?: boolean;
  /** Each argument arrives as text, by position or as `name=value`, and has a description. */
  input: Input;
  /** The argument that takes the rest of the line as it was typed. */
  rest?: string;
  /** Whether a file may come with it, where a platform allows that. */
  takesFile?: boolean;
  /** Values to offer for an argument while it is typed. */
  suggest?: Record<string, (caller: Caller) => Promise<string[]>>;
  /** A `UserError` becomes the reply. */
  run(input: z.output<Input>, context: CommandContext): Promise<Reply>;
}

export const command = <Input extends z.ZodObject>(definition: Command<Input>): Command => definition;

export const commandsOf = ({ features }: Pick<Core, 'features'>): Command[] =>
  features.flatMap(({ commands = [] }) => commands);

/** By their first word, in the order of first appearance. */
export function familiesOf(commands: Command[]): Map<string, Command[]> {
  const families = new Map<string, Command[]>();
  for (const command of commands) {
    const [word = ''] = command.name.split(' ');
    families.set(word, [...(families.get(word) ?? []), command]);
  }
  return families;
}

export function requireAdmin({ core, settings, person }: Caller): void {
  if (isAdmin(core, settings, person.id)) return;
  const unclaimed = 'Errand has no admin yet. Use `/errand claim CODE` with the code that it printed at start.';
  throw new UserError(settings.admins.length > 0 ? 'Only an Errand admin can do that.' : unclaimed);
}

export async function requireMember(caller: Caller): Promise<Standing> {
  const standing = await standingOf(caller.core, caller.settings, caller);
  if ('refusal' in standing) throw new UserError(standing.refusal);
  return standing;
}

export async function checkAccess({ name, access, shellOnly }: Command, caller: Caller): Promise<void> {
  if (access === 'admin') requireAdmin(caller);
  if (shellOnly && caller.person.id !== caller.core.operator) {
    throw new UserError(`This works only in a shell on the machine that Errand runs on: \`errand ${name}\`.`);
  }
  if (access === 'member') await requireMember(caller);
}

export function summaryOf({ name, summary, input, suggest, takesFile = false }: Command): CommandSummary {
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: 'input' });
  const described = Object.entries(properties as Record<string, z.core.JSONSchema.JSONSchema>);
  return {
    name,
    summary,
    takesFile,
    arguments: described.map(([argument, schema]) => ({
      name: argument,
      summary: schema.description ?? argument,
      required: required.includes(argument),
      choices: schema.enum?.map(String),
      suggests: Boolean(suggest?.[argument]),
    })),
  };
}

/** Nobody gives more optional arguments than this in order, so usage shows their names. */
const MAX_IN_ORDER = 4;

/** `space add [team|community]` */
export function usageOf(command: Command): string {
  const all = summaryOf(command).arguments;
  const byName = !command.rest && all.filter(({ required }) => !required).length > MAX_IN_ORDER;
  const slots = all.map(({ name, required, choices }, index) => {
    if (byName && !required) return `[${name}=…]`;
    const followsRest = all.slice(0, index).some((earlier) => earlier.name === command.rest);
    const slot = (followsRest ? `${name}=` : '') + (choices?.join('|') ?? name.toUpperCase());
    return required ? slot : `[${slot}]`;
  });
  return [command.name, ...slots].join(' ');
}

/** What an argument is, with its choices unless the usage line shows them. */
export function describeArgument(command: Command, { summary, choices }: CommandSummary['arguments'][number]): string {
  return choices && !usageOf(command).includes(choices.join('|')) ? `${summary} (${choices.join(', ')})` : summary;
}
