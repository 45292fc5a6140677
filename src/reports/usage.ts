import { z } from 'zod';
import { name } from '../settings/values.ts';
import { type Database, statement } from '../store/database.ts';
import { DAILY_TOTALS, lastDays, MAX_DAYS, MEASURES } from './daily-totals.ts';

const DAYS_HINT = `use a whole number from 1 to ${MAX_DAYS}`;

export const usageFilter = z.object({
  days: z.coerce
    .number(DAYS_HINT)
    .int(DAYS_HINT)
    .min(1, DAYS_HINT)
    .max(MAX_DAYS, DAYS_HINT)
    .describe('How many days, with today')
    .default(30),
  bot: name.describe('Only this bot').optional(),
});

export type Totals = Record<(typeof MEASURES)[number], number>;
/** `label` is what a person is called. */
export type Share = Totals & { name: string; label: string | null };
export type Usage = { total: Totals; days: (Totals & { day: Date })[] } & Record<'bot' | 'person' | 'tool', Share[]>;

const NOTHING = Object.fromEntries(MEASURES.map((measure) => [measure, 0])) as Totals;

// A person's row counts towards its bot, its day and the whole. A tool's row repeats those calls, so it does not.
const SHARES = statement<Share & { by: string }>(
  'usage',
  `SELECT shares.*, (SELECT context->>'senderName' FROM "Turn" WHERE id = turn AND by = 'person') AS label FROM (
     SELECT by, key AS name, max("lastTurn") AS turn, ${MEASURES.map((measure) => `sum("${measure}")::float8 AS "${measure}"`).join(', ')}
     FROM (${DAILY_TOTALS}) totals,
       LATERAL (VALUES (kind, name), ('bot', bot), ('day', date_part('epoch', day)::text), ('total', '')) towards (by, key)
     WHERE (kind = 'person' OR by = 'tool') AND bot = coalesce($2, bot) GROUP BY by, key
   ) shares ORDER BY "inputTokens" + "outputTokens" DESC, calls DESC, name`,
);

/** What was used, in all and by day, bot, person and tool, the largest share first. */
export async function readUsage(database: Database, filter: z.output<typeof usageFilter>): Promise<Usage> {
  const days = lastDays(filter.days);
  const shares = await database.run(SHARES, days, filter.bot);
  const by = (dimension: string) => shares.filter((share) => share.by === dimension);
  const byDay = new Map(by('day').map((share) => [Number(share.name) * 1000, share]));
  return {
    total: by('total')[0] ?? NOTHING,
    days: days.map((day) => ({ ...(byDay.get(day.getTime()) ?? NOTHING), day })),
    bot: by('bot'),
    person: by('person'),
    tool: by('tool'),
  };
}

export const tokensOf = ({ inputTokens, outputTokens }: Totals): number => inputTokens + outputTokens;
export const failuresOf = ({ failedTurns, failedCalls }: Totals): number => failedTurns + failedCalls;
export const meanApprovalMsOf = ({ approvals, approvalMs }: Totals): number => (approvals ? approvalMs / approvals : 0);
