// Summing a month of turns and calls takes seconds, so each finished day is summed once and kept.
import type { Core } from '../core.ts';
import { type Database, statement } from '../store/database.ts';
import { pause } from '../support/time.ts';

export const MAX_DAYS = 366;
export const DAY_MS = 86_400_000;
/** A model can ask for a tool of any name, and a key must fit its index. */
const MAX_NAME_CHARACTERS = 200;
const SUM_EVERY_MS = 3_600_000;

/** The starts of the last `count` UTC days, ending with that of `now`. */
export const lastDays = (count: number, now = Date.now()): Date[] =>
  Array.from({ length: count }, (_, index) => new Date(now - (now % DAY_MS) - (count - 1 - index) * DAY_MS));

export const MEASURES = [
  'turns',
  'failedTurns',
  'inputTokens',
  'outputTokens',
  'calls',
  'failedCalls',
  'approvals',
  'approvalMs',
] as const;

const COLUMNS = `day, bot, kind, name, "lastTurn", ${MEASURES.map((measure) => `"${measure}"`).join(', ')}`;
const THAT_DAY = `"createdAt" >= day AND "createdAt" < day + interval '24 hours'`;
const APPROVED_BY_HAND = `attempts > 0 AND card IS NOT NULL AND "decidedAt" IS NOT NULL`;

/** The rows of `UsageDay` for those days in $1 that it lacks, summed from the records. */
const MISSING_DAYS = `
  SELECT day, totals.* FROM (SELECT unnest($1::timestamptz[]) EXCEPT SELECT day FROM "UsageDay" WHERE day = ANY($1)) days (day),
  LATERAL (
    SELECT bot, kind, name, max(turn), ${MEASURES.map((measure) => `sum("${measure}")`).join(', ')} FROM (
      SELECT bot, 'person', requester, max(id), count(*), count(problem) FILTER (WHERE NOT stopped),
        sum("inputTokens"), sum("outputTokens"), 0, 0, 0, 0
      FROM "Turn" WHERE ${THAT_DAY} AND bot IS NOT NULL GROUP BY bot, requester
      UNION ALL
      SELECT bot, CASE WHEN tool IS NULL THEN 'person' ELSE 'tool' END, coalesce(left(tool, ${MAX_NAME_CHARACTERS}), requester), NULL, 0, 0, 0, 0,
        count(*), count(*) FILTER (WHERE status IN ('failed', 'unknown', 'dismissed')),
        count(*) FILTER (WHERE ${APPROVED_BY_HAND}),
        coalesce(1000 * date_part('epoch', sum("decidedAt" - "createdAt") FILTER (WHERE ${APPROVED_BY_HAND})), 0)
      FROM "AgentToolExecution" WHERE ${THAT_DAY} GROUP BY GROUPING SETS ((bot, requester), (bot, tool))
    ) parts (bot, kind, name, turn, ${MEASURES.map((measure) => `"${measure}"`).join(', ')})
    GROUP BY bot, kind, name
  ) totals`;

/** SQL for the totals of the days in $1, whether they were kept or not. */
export const DAILY_TOTALS = `SELECT ${COLUMNS} FROM "UsageDay" WHERE day = ANY($1) UNION ALL ${MISSING_DAYS}`;

const OPEN_DAYS = statement<{ day: Date }>(
  'open-days',
  `SELECT DISTINCT date_trunc('day', unnest(ARRAY[turn."createdAt", coalesce(call."createdAt", now())]), 'UTC') AS day
   FROM "Turn" turn LEFT JOIN "AgentToolExecution" call ON call."turnId" = turn.id WHERE turn.status = 'open'`,
);

const KEEP = statement('keep-days', `INSERT INTO "UsageDay" (${COLUMNS}) ${MISSING_DAYS} ON CONFLICT DO NOTHING`);

/** Keeps the totals of each day that can no longer change. The hour's margin is for clocks that differ. */
export async function keepFinishedDays(database: Database): Promise<void> {
  const open = new Set((await database.run(OPEN_DAYS)).map(({ day }) => day.getTime()));
  const ended = lastDays(MAX_DAYS, Date.now() - DAY_MS - SUM_EVERY_MS);
  await database.run(
    KEEP,
    ended.filter((day) => !open.has(day.getTime())),
  );
}

/** For days whose records are about to be deleted. They are kept as they stand, even if a turn is still open. */
export const keepDaysUntil = (database: Database, time: Date) => database.run(KEEP, lastDays(MAX_DAYS, time.getTime()));

export async function keepDailyTotals({ database, log }: Core, signal: AbortSignal): Promise<void> {
  do await keepFinishedDays(database).catch((error) => log.warn({ error }, 'Could not sum up the past days'));
  while (await pause(SUM_EVERY_MS, signal));
}
