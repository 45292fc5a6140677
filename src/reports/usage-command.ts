import { z } from 'zod';
import { suggestBots } from '../admin/bot-argument.ts';
import { command } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import { escapeMarkdown } from '../markdown/escape.ts';
import { counted, formatCount } from '../support/text.ts';
import { describePerson, formatDuration } from './format.ts';
import { listing } from './listing.ts';
import { meanApprovalMsOf, readUsage, type Totals, tokensOf, usageFilter } from './usage.ts';

const DIMENSIONS = ['bot', 'person', 'tool'] as const;
const TOP = 5;

export const usage = command({
  name: 'usage',
  summary: 'Show usage by bot, person and tool',
  access: 'admin',
  input: z.object({ by: z.enum(DIMENSIONS).describe('List all of these').optional(), ...usageFilter.shape }),
  suggest: { bot: suggestBots },
  async run({ by, ...filter }, { core }) {
    const used = await readUsage(core.database, filter);
    const period = `the last ${counted(filter.days, 'day')}${filter.bot ? ` for ${filter.bot}` : ''}`;
    if (used.bot.length === 0) return say(`There is no usage in ${period}.`);

    const sections = (by ? [by] : DIMENSIONS).map((dimension) => {
      const shares = used[dimension].slice(0, by ? undefined : TOP);
      const lines = shares.map((one) => `- ${escapeMarkdown(describePerson(one.name, one.label))}: ${describe(one)}`);
      const more = used[dimension].length - shares.length;
      if (more > 0) lines.push(`- And ${formatCount(more)} more: \`/errand usage ${dimension}\``);
      return lines.length > 0 ? [`**By ${dimension}**`, ...lines].join('\n') : `No ${dimension} was used.`;
    });
    return listing(`In ${escapeMarkdown(period)} (UTC): ${describe(used.total)}.`, sections.join('\n\n'), 'usage');
  },
});

function describe(totals: Totals): string {
  const { turns, failedTurns, calls, failedCalls, approvals } = totals;
  const failed = (count: number) => (count > 0 ? ` (${formatCount(count)} failed)` : '');
  return [
    turns > 0 && `${counted(turns, 'turn')}${failed(failedTurns)}, ${counted(tokensOf(totals), 'token')}`,
    `${counted(calls, 'tool call')}${failed(failedCalls)}`,
    approvals > 0 && `${counted(approvals, 'approval')} after ${formatDuration(meanApprovalMsOf(totals))} on average`,
  ]
    .filter(Boolean)
    .join(', ');
}
