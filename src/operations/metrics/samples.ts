// Metrics are read from the rows that turns write anyway, so a turn pays nothing and any process can be scraped.
import { PROVIDERS } from '../../settings/values.ts';
import { statement } from '../../store/database.ts';
import { MODEL_FAILURES } from './model-failures.ts';

/** `name` is that of a series, such as `errand_turn_seconds_bucket`. */
export type Sample = { name: string; labels: Record<string, string>; value: number };

/** Every row made up to `until` has been counted, except these, which had not ended. */
export type Cursor = { until: string | null; turns: number[]; calls: string[] };

const BOUNDS = [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300];
/** By now every row that bears an earlier time has been committed. */
const HORIZON = `now() - interval '30 seconds'`;
/** Bounds the first scrape, and one after a long gap. */
const SINCE = `greatest($1::timestamptz, now() - interval '1 hour')`;
/** Each reason that a model is to blame for either names it or speaks of it. */
const MODEL_PROBLEM = `'\\m(${PROVIDERS.join('|')}):\\S|^The model|no model yet'`;

const countOf = (name: string, labels: string, rows: string) =>
  `SELECT old, '${name}', jsonb_build_object(${labels}), count(*) FROM ${rows} GROUP BY 1, 3`;

const secondsBetween = (from: string, to: string) => `greatest(0, date_part('epoch', "${to}" - "${from}"))`;

const histogramOf = (name: string, seconds: string, condition: string) =>
  `SELECT old, '${name}' || suffix, labels, value FROM (
     SELECT old, count(*) AS total, sum(seconds), ARRAY[${BOUNDS.map((bound) => `count(*) FILTER (WHERE seconds <= ${bound})`)}] AS within
     FROM (SELECT old, ${seconds} AS seconds FROM ended WHERE "startedAt" IS NOT NULL AND ${condition}) observed GROUP BY old
   ) totals, LATERAL (VALUES
     ${BOUNDS.map((bound, index) => `('_bucket', '{"le":"${bound}"}'::jsonb, within[${index + 1}]::float8)`)},
     ('_bucket', '{"le":"+Inf"}', total), ('_sum', '{}', sum), ('_count', '{}', total)
   ) series (suffix, labels, value)`;

/** The series of a histogram that has seen nothing, in the order that they are listed. */
export const emptyHistogram = (name: string): Sample[] => [
  ...[...BOUNDS, '+Inf'].map((bound) => ({ name: `${name}_bucket`, labels: { le: String(bound) }, value: 0 })),
  ...['_sum', '_count'].map((suffix) => ({ name: name + suffix, labels: {}, value: 0 })),
];

/**
 * Counts the rows that have ended since a cursor. The `old` samples lie behind the new cursor and are to be kept; the
 * `recent` ones, and the gauges among them, are read again next time.
 */
export const READ_SAMPLES = statement<{ cursor: Cursor; old: Sample[]; recent: Sample[] }>(
  'read-metrics',
  `WITH turns AS (
     SELECT id, status, platform, coalesce(bot, '') AS bot, waits, "createdAt", "startedAt", "finishedAt",
       "createdAt" <= ${HORIZON} AS old,
       CASE WHEN problem IS NULL THEN 'answered' WHEN stopped THEN 'stopped'
         WHEN problem ~ ${MODEL_PROBLEM} THEN 'model_failed' ELSE 'ended_early' END AS outcome
     FROM "Turn", split_part("conversationId", ':', 1) platform WHERE "createdAt" > ${SINCE} OR id = ANY($2)
   ), ended AS (
     SELECT * FROM turns WHERE "finishedAt" IS NOT NULL
   ), calls AS (
     SELECT id, status, "finishedAt", "createdAt" <= ${HORIZON} AS old,
       -- A model can make up any number of names.
       CASE WHEN status = 'refused' AND fingerprint IS NULL THEN '' ELSE tool END AS tool
     FROM "AgentToolExecution" WHERE "createdAt" > ${SINCE} OR id = ANY($3)
   ), samples (old, name, labels, value) AS (
     ${[
       countOf('errand_turns_total', `'platform', platform, 'bot', bot, 'outcome', outcome`, 'ended'),
       `SELECT false, 'errand_model_failures_total', labels, count FROM (${MODEL_FAILURES}) failures`,
       countOf('errand_tool_calls_total', `'tool', tool, 'status', status`, 'calls WHERE "finishedAt" IS NOT NULL'),
       countOf('errand_tool_failures_total', `'tool', tool`, `calls WHERE status IN ('failed', 'dismissed')`),
       histogramOf('errand_queue_wait_seconds', secondsBetween('createdAt', 'startedAt'), 'true'),
       histogramOf('errand_turn_seconds', secondsBetween('startedAt', 'finishedAt'), 'waits = 0'),
       countOf(
         'errand_open_requests',
         `'status', status`,
         '(SELECT false AS old, status FROM "AgentToolExecution" WHERE "expiresAt" IS NOT NULL) open',
       ),
       `SELECT false, 'errand_open_turns', '{}', count(*) FROM "Turn" WHERE status = 'open'`,
       `SELECT false, 'errand_unsent_messages', '{}', count(*) FROM "Outbox" WHERE "dueAt" IS NOT NULL`,
       `SELECT false, 'errand_overdue_seconds', '{}', coalesce(date_part('epoch', now() - min("wakeAt")), 0)
        FROM "Conversation" WHERE "wakeAt" < now() AND "leaseOwner" IS NULL AND platform <> 'terminal'`,
     ].join(' UNION ALL ')}
   )
   SELECT
     json_build_object('until', ${HORIZON},
       'turns', ARRAY(SELECT id FROM turns WHERE old AND status = 'open'),
       'calls', ARRAY(SELECT id FROM calls WHERE old AND "finishedAt" IS NULL)) AS cursor,
     coalesce(jsonb_agg(to_jsonb(samples) - 'old') FILTER (WHERE old), '[]') AS old,
     coalesce(jsonb_agg(to_jsonb(samples) - 'old') FILTER (WHERE NOT old), '[]') AS recent
   FROM samples`,
);
