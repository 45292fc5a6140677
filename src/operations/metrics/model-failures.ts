// A failure that a retry or the fallback makes good leaves no trace on its turn, so it has a counter of its own.
import type { Core } from '../../core.ts';

const PREFIX = 'model-failures:';
const NEVER = new Date('9999-01-01');

export const countModelFailure = ({ counters }: Core, bot: string, model: string) =>
  counters.add(PREFIX + JSON.stringify({ bot, model }), 1, NEVER);

/** SQL for each series' labels and its total. */
export const MODEL_FAILURES = `SELECT substring(key FROM ${PREFIX.length + 1})::jsonb AS labels, count FROM "Counter" WHERE key LIKE '${PREFIX}%'`;
