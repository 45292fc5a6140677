import type { Option, Reply } from '../channel/content.ts';
import type { CommandRequest, CommandSummary, Host } from '../channel/host.ts';
import type { Core } from '../core.ts';
import { UserError } from '../support/errors.ts';
import { checkAccess, commandsOf, summaryOf } from './command.ts';
import { findCommand, parseInput } from './parse.ts';
import { replyTo } from './reply.ts';

const MAX_SUGGESTIONS = 25;

/** What a platform registers, which leaves out what works only in a shell. */
export const commandSummaries = (core: Core): CommandSummary[] =>
  commandsOf(core)
    .filter(({ shellOnly }) => !shellOnly)
    .map(summaryOf);

export const runCommand = (core: Core, request: CommandRequest): Promise<Reply> =>
  replyTo(core, request, async (caller) => {
    const { command, rest } = findCommand(commandsOf(core), request.text);
    await checkAccess(command, caller);
    const { id, attachment } = request;
    return command.run(parseInput(command, rest, request.args), { ...caller, id, attachment });
  });

/** Names are settings too, so they are offered only to those who may run the command. */
export async function suggest(core: Core, request: Parameters<Host['suggest']>[0]): Promise<Option[]> {
  const { person, place, typed } = request;
  const caller = { core, person, place, settings: await core.settings.current() };
  try {
    const { command } = findCommand(commandsOf(core), request.command);
    await checkAccess(command, caller);
    const values = (await command.suggest?.[request.argument]?.(caller)) ?? [];
    const matching = values.filter((value) => value.toLowerCase().includes(typed.toLowerCase()));
    return matching.slice(0, MAX_SUGGESTIONS).map((value) => ({ value, label: value }));
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}
