import { z } from 'zod';
import { accountsOf } from '../access/people.ts';
import type { Vote } from '../approvals/call.ts';
import type { Core } from '../core.ts';
import { name, personId } from '../settings/values.ts';
import { statement } from '../store/database.ts';
import { CallStatus } from '../store/generated/enums.ts';
import type { Json } from '../support/json.ts';
import { DAY_MS } from './daily-totals.ts';

const dayOrTime = z.union([z.iso.date(), z.iso.datetime({ offset: true })], {
  error: 'write a day like 2027-01-31, or a time like 2027-01-31T14:30:00Z',
});

export const auditFilter = z.object({
  person: personId.optional(),
  bot: name.describe('Only calls by this bot').optional(),
  tool: z.string().describe('A tool, or server/*').optional(),
  outcome: z.enum(CallStatus).describe('Only calls that stand so').optional(),
  kind: z.enum(['call', 'setting', 'event']).describe('Only records of this kind').optional(),
  since: dayOrTime.describe('The first day, like 2027-01-31').optional(),
  until: dayOrTime.describe('The last day').optional(),
});

export type AuditFilter = z.output<typeof auditFilter>;

/** A tool call, a change of settings or another event. What does not apply to its kind is null. */
export type AuditRecord = {
  at: Date;
  kind: NonNullable<AuditFilter['kind']>;
  id: string;
  /** Who asked for the call, changed the setting or caused the event. */
  person: string;
  personName: string | null;
  /** The tool, the setting's path or the event's name. */
  subject: string;
  /** A call's arguments, a setting's `before` and `after`, or an event's particulars. */
  detail: Json;
  bot: string | null;
  channel: string | null;
  conversation: string | null;
  outcome: CallStatus | null;
  /** Why a call did not run. What a tool returned belongs to its conversation, and is never here. */
  reason: string | null;
  approvals: Vote[] | null;
  decidedBy: string | null;
  /** From the request to the decision. */
  waitedMs: number | null;
  ranMs: number | null;
};

/** Where a page ended. The next one starts after it. */
export type Bookmark = Pick<AuditRecord, 'at' | 'id'>;

const msBetween = (from: string, to: string) => `round(1000 * date_part('epoch', call."${to}" - call."${from}"))`;

/** The newest rows of one table that lie within the period and after the bookmark. */
const newest = (table: string, kind: string, time: string, id: string, matches: string) =>
  `(SELECT * FROM "${table}" WHERE coalesce($1, '${kind}') = '${kind}' AND ${matches}
      AND ${time} >= $2 AND ${time} <= $3 AND ($4::text IS NULL OR ${time} < $3 OR ${id} < $4)
    ORDER BY ${time} DESC, ${id} DESC LIMIT $5)`;

const numbered = (kind: string) => `'${kind}-' || lpad(id::text, 12, '0')`;
const isBy = (column: string) => `($6::text[] IS NULL OR ${column} = ANY($6))`;
const CALL_MATCHES = `
  (${isBy('requester')} OR "decidedBy" = ANY($6) OR votes <> '[]' AND votes @> ANY($7::jsonb[]))
  AND ($8::text IS NULL OR bot = $8) AND ($9::"CallStatus" IS NULL OR status = $9)
  AND ($10::text IS NULL OR CASE WHEN $10 LIKE '%/*' THEN starts_with(tool, left($10, -1))
    WHEN $10 LIKE '%/%' THEN tool = $10 ELSE substr(tool, strpos(tool, '/') + 1) = $10 END)`;
const NO_CALL_FIELDS = 'NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL';

// It has no name, so it is planned for each filter: a rare value and a common one need different plans.
const READ = statement<AuditRecord>(
  '',
  `SELECT call."createdAt" AS at, 'call' AS kind, call.id, call.requester AS person, context->>'senderName' AS "personName",
     tool AS subject, arguments AS detail, call.bot, channel, "conversationId" AS conversation, call.status AS outcome,
     CASE WHEN call.status IN ('refused', 'denied', 'withdrawn') THEN result END AS reason, votes AS approvals, "decidedBy",
     ${msBetween('createdAt', 'decidedAt')} AS "waitedMs", ${msBetween('startedAt', 'finishedAt')} AS "ranMs"
   FROM ${newest('AgentToolExecution', 'call', '"createdAt"', 'id', CALL_MATCHES)} call LEFT JOIN "Turn" ON "Turn".id = "turnId"
   UNION ALL
   SELECT at, 'setting', ${numbered('setting')}, author, NULL, array_to_string(path, '.'),
     json_build_object('before', before, 'after', after), ${NO_CALL_FIELDS}
   FROM ${newest('SettingsChange', 'setting', 'at', numbered('setting'), isBy('author'))} setting
   UNION ALL
   SELECT at, 'event', ${numbered('event')}, actor, NULL, action, detail::json, ${NO_CALL_FIELDS}
   FROM ${newest('AuditEvent', 'event', 'at', numbered('event'), isBy('actor'))} event
   ORDER BY at DESC, id DESC LIMIT $5`,
);

/** The newest records that match. A person stands for all of their linked accounts. */
export async function readAudit(
  { database, settings }: Pick<Core, 'database' | 'settings'>,
  { person, bot, tool, outcome, kind, since, until }: AuditFilter,
  limit: number,
  after?: Bookmark,
): Promise<AuditRecord[]> {
  const onlyCalls = bot || tool || outcome;
  if (onlyCalls && kind && kind !== 'call') return [];
  const accounts = person ? accountsOf(await settings.current(), person) : undefined;
  const votes = accounts?.map((account) => JSON.stringify([{ person: account }]));
  const period = [since ? new Date(since) : '-infinity', after?.at ?? (until ? endOf(until) : 'infinity')];
  return database.run(
    READ,
    onlyCalls ? 'call' : kind,
    ...period,
    after?.id,
    limit,
    accounts,
    votes,
    bot,
    outcome,
    tool,
  );
}

const endOf = (until: string) => new Date(Date.parse(until) + (until.includes('T') ? 0 : DAY_MS - 1));
