// How a shell asks for help with the chat's commands.
import { commandsOf, familiesOf, usageOf } from '../../src/commands/command.ts';
import { FEATURES } from '../../src/features.ts';
import { UserError } from '../../src/support/errors.ts';
import { didYouMean } from '../../src/support/text.ts';

const USAGE_WIDTH = 36;

const commands = commandsOf({ features: FEATURES });
const families = familiesOf(commands);

export function chatCommandsHelp(): string {
  const lines = [...families.values()].flat().map((command) => {
    const usage = usageOf(command);
    const lead = usage.length > USAGE_WIDTH ? `${usage}\n  ${' '.repeat(USAGE_WIDTH)}` : usage.padEnd(USAGE_WIDTH);
    return `  ${lead} ${command.summary}`;
  });
  return `\nAs in chat, where they follow /errand:\n${lines.join('\n')}`;
}

/** A closing `--help` explains the command. Passed on, it would be stored as a value. */
export function asChatCommand(words: string[], ownCommands: string[]): string[] {
  const [first = '', second] = words;
  if (!families.has(first.toLowerCase())) {
    const hint = didYouMean(first, [...ownCommands, ...families.keys()]);
    throw new UserError(`There is no command "${first}".${hint} See \`errand --help\`.`);
  }
  if (!['--help', '-h'].includes(words.at(-1) ?? '')) return words;
  return ['help', commands.find(({ name }) => name === `${first} ${second}`)?.name ?? first];
}
