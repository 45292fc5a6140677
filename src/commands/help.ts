import { z } from 'zod';
import { isAdmin } from '../access/standing.ts';
import { UserError } from '../support/errors.ts';
import { didYouMean } from '../support/text.ts';
import { type Command, command, summaryOf, usageOf } from './command.ts';
import { say } from './reply.ts';

const INTRO = 'Mention me or write to me, and I will use your tools to help. I ask before I change anything.';

const lineOf = (listed: Command) => `\`/errand ${usageOf(listed)}\` ${listed.summary}`;

const detailsOf = (listed: Command) =>
  [lineOf(listed), ...summaryOf(listed).arguments.map(({ name, summary }) => `\`${name}\` ${summary}`)].join('\n');

export const helpWith = (all: () => Command[]) =>
  command({
    name: 'help',
    summary: 'List the commands, or explain one',
    access: 'anyone',
    input: z.object({ command: z.string().describe('The command to explain').optional() }),
    rest: 'command',
    suggest: { command: async () => all().map(({ name }) => name) },
    async run({ command: asked }, { core, settings, person }) {
      if (!asked) {
        const usable = all().filter(({ access }) => access !== 'admin' || isAdmin(core, settings, person.id));
        return say(`${INTRO}\n\n${usable.map(lineOf).join('\n')}`);
      }
      const matching = all().filter(({ name }) => `${name} `.startsWith(`${asked.toLowerCase()} `));
      if (matching.length > 0) return say(matching.map(detailsOf).join('\n\n'));
      throw new UserError(
        `There is no command "${asked}".${didYouMean(
          asked,
          all().map(({ name }) => name),
        )}`,
      );
    },
  });
