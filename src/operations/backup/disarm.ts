// Errand went on working after the backup, so whatever was unfinished in it may have been done since.
import type pg from 'pg';
import { handOffId } from '../../agent/memory.ts';
import { plainAnswer } from '../../channel/outbox.ts';
import { sentenceToMarkdown } from '../../markdown/sentence.ts';
import { dueTimes, type Timing } from '../../schedules/timing.ts';
import { utcMinute } from '../../support/time.ts';

// Counting the attempt that may have been made voids the votes for it. A hand-off changes nothing itself.
const DOUBT_CALLS = `
  WITH doubted AS (
    UPDATE "AgentToolExecution" call SET status = 'unknown', result = $1, need = NULL, revision = revision + 1,
      round = round + 1, attempts = attempts + (call.status NOT IN ('running', 'waiting'))::int,
      "expiresAt" = greatest("expiresAt", now() + interval '24 hours')
    FROM "Turn" turn WHERE turn.id = "turnId" AND turn.status = 'open' AND call."finishedAt" IS NULL
      AND NOT EXISTS (SELECT FROM "Turn" WHERE "messageId" = $2 || call.id)
    RETURNING card
  ), cards AS (
    UPDATE "Outbox" SET revision = revision + 1, "dueAt" = now() WHERE card IN (SELECT card FROM doubted)
  ) SELECT FROM doubted`;

/** A stopped turn asks the model nothing more, unless a person chooses Retry on its card. */
const STOP_TURNS = `UPDATE "Turn" SET stopped = true WHERE status = 'open'`;

/** Has each adapter look for an earlier post before it sends. */
const DOUBT_SENDS = `UPDATE "Outbox" SET doubts = greatest(doubts, 1) WHERE "dueAt" IS NOT NULL AND posted IS NULL`;

const EXPLAIN_STOPS = `
  INSERT INTO "Outbox" (id, "conversationId", address, content)
  SELECT left(md5(gen_random_uuid()::text), 20), "conversationId", message->'place'->'replyTo', $1 FROM "Turn" turn
  WHERE status = 'open' AND NOT message ? 'parent'
    AND NOT EXISTS (SELECT FROM "AgentToolExecution" WHERE "turnId" = turn.id AND status = 'unknown')`;

const WAKE = `
  UPDATE "Conversation" SET "leaseOwner" = NULL, "wakeAt" = now() WHERE id IN (
    SELECT "conversationId" FROM "Turn" WHERE status = 'open'
    UNION SELECT "conversationId" FROM "Outbox" WHERE "dueAt" IS NOT NULL)`;

/** What has a lifetime may have been used up: single-use links, sign-in codes and an adapter's unfinished commands. */
const DROP_PASSING_NOTES = `DELETE FROM "Note" WHERE "expiresAt" IS NOT NULL`;

/** A run that has fallen due since the backup was probably made, so each schedule goes on from its next time. */
async function skipDueRuns(client: pg.Client): Promise<void> {
  const due = await client.query<Timing & { id: string; now: Date }>(
    'SELECT *, now() FROM "Schedule" WHERE "dueAt" <= now()',
  );
  for (const schedule of due.rows) {
    const { next } = await dueTimes(schedule, schedule.now);
    await client.query('UPDATE "Schedule" SET "dueAt" = $2 WHERE id = $1', [schedule.id, next]);
  }
}

/** Sees to it that nothing unfinished goes on unasked. Returns how many calls and turns that concerned. */
export async function disarm(client: pg.Client, takenAt: string): Promise<{ calls: number; turns: number }> {
  const restored = `Errand was restored from a backup of ${utcMinute(takenAt)}`;
  const result = `${restored}, and this call may have run since the backup.`;
  const notice = `${restored}, when this was under way. It may have been done since, so check before you ask again.`;

  const calls = await client.query(DOUBT_CALLS, [result, handOffId('')]);
  const turns = await client.query(STOP_TURNS);
  await client.query(DOUBT_SENDS);
  await client.query(EXPLAIN_STOPS, [plainAnswer(sentenceToMarkdown(notice))]);
  await client.query(WAKE);
  await client.query(DROP_PASSING_NOTES);
  await skipDueRuns(client);
  return { calls: calls.rowCount ?? 0, turns: turns.rowCount ?? 0 };
}
