import { fenced, type Lease } from '../conversation/lease.ts';
import { NUDGE } from '../conversation/nudge.ts';
import type { Core } from '../core.ts';
import { cleanJson } from '../store/clean.ts';
import { statement } from '../store/database.ts';
import { type Call, isSettled, needsPerson } from './call.ts';

const MOVABLE = [
  ...['status', 'revision', 'round', 'attempts', 'arguments', 'approval', 'votes', 'need', 'result', 'files'],
  ...['decidedBy', 'deciderName', 'decidedAt', 'expiresAt', 'startedAt', 'finishedAt'],
] as const;

export type Move = Pick<Call, 'status'> & Partial<Pick<Call, (typeof MOVABLE)[number]>>;

/**
 * Every change to a call is this one update. It matches only the revision that the mover saw, so of two who move at
 * once, one wins. The call's card becomes due in the same statement.
 */
const moveSql = (after: string, id: string, next: string, alsoIf = 'true') =>
  `call AS (
     UPDATE "AgentToolExecution" call SET ${MOVABLE.map((column) => `"${column}" = new."${column}"`).join(', ')}
     FROM ${after}, json_populate_record(NULL::"AgentToolExecution", ${next}) new
     WHERE call.id = ${id} AND call.revision = new.revision - 1 AND ${alsoIf}
     RETURNING call.card
   ), card AS (
     UPDATE "Outbox" SET revision = revision + 1, "dueAt" = coalesce("dueAt", now()) FROM call WHERE "Outbox".card = call.card
   )`;

const MOVE = fenced<{ moved: boolean }>(
  'move-call',
  moveSql('lease', '$3', '$4'),
  'EXISTS (SELECT FROM call) AS moved',
);

// The conversation is locked before the call, in the same order as a fenced write, so the two cannot deadlock.
const MOVE_AND_NUDGE = statement<{ conversation: string }>(
  'move-call-and-nudge',
  `WITH RECURSIVE nudged AS (
     UPDATE "Conversation" SET ${NUDGE} WHERE id = (SELECT "conversationId" FROM "Turn" WHERE id = $3) RETURNING id
   ), ${moveSql('nudged', '$1', '$2', `(new.status <> 'approved' OR call."expiresAt" > now())`)},
   chain AS (SELECT $3::bigint AS id WHERE $4 UNION SELECT (message->>'parent')::bigint FROM "Turn" JOIN chain USING (id)),
   retried AS (UPDATE "Turn" SET stopped = false FROM call WHERE id = ANY(ARRAY(SELECT id FROM chain)))
   SELECT nudged.id AS conversation FROM nudged, call`,
);

/** A retry that fails or never starts leaves the earlier attempt as doubtful as it was. */
const AFTER_DOUBT: Partial<Record<Call['status'], Call['status']>> = {
  failed: 'unknown',
  expired: 'dismissed',
  withdrawn: 'dismissed',
};

/** The call as it is after the move. */
export function afterMove(call: Call, move: Move): Call {
  const next = { ...call, ...move, revision: call.revision + 1 };
  if (next.votes.some(({ attempt }) => attempt > 0)) next.status = AFTER_DOUBT[next.status] ?? next.status;
  const now = new Date().toISOString();
  const staysOpen = call.status === 'waiting' && call.need?.held;
  if (next.status === 'running' && !staysOpen)
    Object.assign(next, { attempts: call.attempts + 1, startedAt: now, result: null });
  if (next.status !== call.status && needsPerson(next)) next.round += 1;
  if (!needsPerson(next)) next.expiresAt = null;
  if (isSettled(next) || next.status === 'unknown') next.need = null;
  if (isSettled(next)) next.finishedAt = now;
  return next;
}

/** For the lease holder. Returns false, and leaves `call` as it was, if someone else moved it first. */
export async function moveCall(lease: Lease, call: Call, move: Move): Promise<boolean> {
  const next = afterMove(call, move);
  const { moved } = await lease.write(MOVE, call.id, cleanJson(next));
  if (moved) Object.assign(call, next);
  if (moved && call.card) lease.cardsChanged = true;
  // The turn may be able to go on after all, and must then do so before any later one.
  if (!moved) lease.outdated = true;
  return moved;
}

/** For anyone else, such as a person who clicks. It wakes the call's turn, and a retry lifts an earlier Stop. */
export async function moveCallAndWake(core: Core, call: Call, move: Move): Promise<boolean> {
  const next = afterMove(call, move);
  const isRetry = call.status === 'unknown' && next.status === 'approved';
  const [moved] = await core.database.run(MOVE_AND_NUDGE, call.id, cleanJson(next), call.turnId, isRetry);
  if (!moved) return false;
  Object.assign(call, next);
  core.wake(moved.conversation);
  return true;
}
