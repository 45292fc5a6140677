import { fenced, type Lease } from '../conversation/lease.ts';
import { NUDGE } from '../conversation/nudge.ts';
import type { Core } from '../core.ts';
import { cleanJson } from '../store/clean.ts';
import { statement } from '../store/database.ts';
import { type Call, isSettled, needsPerson } from './call.ts';

export type Move = Pick<Call, 'status'> &
  Partial<Pick<Call, 'result' | 'files' | 'expiresAt' | 'decidedBy' | 'deciderName' | 'decidedAt'>>;

/**
 * Every change of a call's status is this one update. It matches only the status and the attempt that the mover saw, so
 * of two who move at once, one wins. The call's card becomes due in the same statement.
 */
const moveSql = (after: string, id: string, from: string, to: string, alsoIf = 'true') =>
  `call AS (
     UPDATE "AgentToolExecution" call SET status = new.status, attempts = new.attempts, result = new.result,
       files = new.files, "decidedBy" = new."decidedBy", "deciderName" = new."deciderName", "decidedAt" = new."decidedAt",
       "expiresAt" = new."expiresAt", "startedAt" = new."startedAt", "finishedAt" = new."finishedAt"
     FROM ${after}, json_populate_record(NULL::"AgentToolExecution", ${to}) new
     WHERE call.id = ${id} AND call.status::text || call.attempts = ${from} AND ${alsoIf}
     RETURNING call.card, call."turnId", call.status
   ), card AS (
     UPDATE "Outbox" SET revision = revision + 1, "dueAt" = coalesce("dueAt", now()) FROM call WHERE "Outbox".card = call.card
   )`;

const MOVE = fenced<{ moved: boolean }>(
  'move-call',
  moveSql('lease', '$3', '$4', '$5'),
  'EXISTS (SELECT FROM call) AS moved',
);

// The conversation is locked before the call, in the same order as a fenced write, so the two cannot deadlock.
const MOVE_AND_NUDGE = statement<{ conversation: string }>(
  'move-call-and-nudge',
  `WITH nudged AS (
     UPDATE "Conversation" SET ${NUDGE} WHERE id = (SELECT "conversationId" FROM "Turn" WHERE id = $4) RETURNING id
   ), ${moveSql('nudged', '$1', '$2', '$3', `(new.status <> 'approved' OR call."expiresAt" > now())`)},
   retried AS (
     UPDATE "Turn" SET stopped = false FROM call
     WHERE id = call."turnId" AND stopped AND call.status = 'approved' AND starts_with($2, 'unknown')
   )
   SELECT nudged.id AS conversation FROM nudged, call`,
);

/** The call as it is after the move. */
export function afterMove(call: Call, move: Move): Call {
  const next = { ...call, ...move };
  const now = new Date().toISOString();
  if (next.status === 'running') Object.assign(next, { attempts: call.attempts + 1, startedAt: now, result: null });
  if (!needsPerson(next)) next.expiresAt = null;
  if (isSettled(next)) next.finishedAt = now;
  return next;
}

const stateOf = ({ status, attempts }: Call) => `${status}${attempts}`;

/** For the lease holder. Returns false, and leaves `call` as it was, if someone else moved it first. */
export async function moveCall(lease: Lease, call: Call, move: Move): Promise<boolean> {
  const next = afterMove(call, move);
  const { moved } = await lease.write(MOVE, call.id, stateOf(call), cleanJson(next));
  if (moved) Object.assign(call, next);
  if (moved && call.card) lease.cardsChanged = true;
  return moved;
}

/** For anyone else, such as a person who clicks. It wakes the call's turn. */
export async function moveCallAndWake(core: Core, call: Call, move: Move): Promise<boolean> {
  const next = afterMove(call, move);
  const [moved] = await core.database.run(MOVE_AND_NUDGE, call.id, stateOf(call), cleanJson(next), call.turnId);
  if (!moved) return false;
  Object.assign(call, next);
  core.wake(moved.conversation);
  return true;
}
