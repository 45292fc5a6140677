import { z } from 'zod';
import { isAdmin } from '../access/people.ts';
import { UserError } from '../support/errors.ts';
import { didYouMean } from '../support/text.ts';
import { type Command, command, commandsOf, summaryOf, usageOf } from './command.ts';
import { say } from './reply.ts';

const INTRO = 'Mention me or write to me, and I will use your tools to help. I ask before I change anything.';

const lineOf = (listed: Command) => `\`/errand ${usageOf(listed)}\` ${listed.summary}`;

const detailsOf = (listed: Command) =>
  [lineOf(listed), ...summaryOf(listed).arguments.map(({ name, summary }) => `\`${name}\` ${summary}`)].join('\n');

export const help = command({
  name: 'help',
  summary: 'List the commands, or explain one',
  access: 'anyone',
  input: z.object({ command: z.string().describe('The command to explain').optional() }),
  rest: 'command',
  suggest: { command: async ({ core }) => commandsOf(core).map(({ name }) => name) },
  async run({ command: asked }, { core, settings, person }) {
    if (!asked) {
      const usable = commandsOf(core).filter(({ access }) => access !== 'admin' || isAdmin(core, settings, person.id));
      return say(`${INTRO}\n\n${usable.map(lineOf).join('\n')}`);
    }
    const matching = commandsOf(core).filter(({ name }) => `${name} `.startsWith(`${asked.toLowerCase()} `));
    if (matching.length > 0) return say(matching.map(detailsOf).join('\n\n'));
    throw new UserError(
      `There is no command "${asked}".${didYouMean(
        asked,
        commandsOf(core).map(({ name }) => name),
      )}`,
    );
  },
});
