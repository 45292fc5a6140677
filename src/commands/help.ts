import { z } from 'zod';
import { isAdmin } from '../access/people.ts';
import { UserError } from '../support/errors.ts';
import { didYouMean } from '../support/text.ts';
import type { Caller } from './action.ts';
import { type Command, command, commandsOf, describeArgument, familiesOf, summaryOf, usageOf } from './command.ts';
import { say } from './reply.ts';

const INTRO = 'Mention me or write to me, and I will use your tools to help. I ask before I change anything.';

const lineOf = (listed: Command) => `\`/errand ${usageOf(listed)}\` ${listed.summary}`;

function detailsOf(listed: Command): string {
  const lines = summaryOf(listed).arguments.map(
    (argument) => `\`${argument.name}\` ${describeArgument(listed, argument)}`,
  );
  return [lineOf(listed), ...lines, ...(listed.details ? ['', listed.details] : [])].join('\n');
}

/** One line for each first word. */
const overviewOf = (commands: Command[]) =>
  [...familiesOf(commands)]
    .map(([word, family]) =>
      family.length === 1
        ? family.map(lineOf).join()
        : `\`/errand ${word}\` ${family.map(({ name }) => name.slice(word.length + 1)).join(', ')}`,
    )
    .join('\n');

function overview({ core, settings, person, place }: Caller): string {
  const commands = commandsOf(core).filter(({ shellOnly }) => !shellOnly || person.id === core.operator);
  const forAdmins = commands.filter(({ access }) => access === 'admin');
  return [
    INTRO,
    overviewOf(commands.filter((listed) => !forAdmins.includes(listed))),
    ...(isAdmin(core, settings, person.id) ? [`For admins:\n${overviewOf(forAdmins)}`] : []),
    `\`/errand help WORD\` tells more. You are \`${person.id}\`, and this is \`${place.channel}\`.`,
  ].join('\n\n');
}

const topicsOf = (commands: Command[]) => [
  ...new Set([...familiesOf(commands).keys(), ...commands.map(({ name }) => name)]),
];

export const help = command({
  name: 'help',
  summary: 'List the commands, or explain one',
  access: 'anyone',
  input: z.object({ command: z.string().describe('The command to explain').optional() }),
  rest: 'command',
  suggest: { command: async ({ core }) => topicsOf(commandsOf(core)) },
  async run({ command: typed }, caller) {
    if (!typed) return say(overview(caller));
    const asked = typed.toLowerCase().replace(/\s+/g, ' ');
    const commands = commandsOf(caller.core);
    const matching = commands.filter(({ name }) => `${name} `.startsWith(`${asked} `));
    if (matching.length === 0)
      throw new UserError(`There is no command "${asked}".${didYouMean(asked, topicsOf(commands))}`);
    if (matching.length === 1) return say(matching.map(detailsOf).join());
    return say(`${matching.map(lineOf).join('\n')}\n\n\`/errand help ${asked} WORD\` explains one.`);
  },
});
