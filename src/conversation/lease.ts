import type { OutboxEntry } from '../channel/outbox.ts';
import type { Core } from '../core.ts';
import { type Statement, statement } from '../store/database.ts';
import { LOCKS, type Presence } from '../store/session.ts';
import { EARLIER_RESULT_CHARACTERS, type Turn } from './turn.ts';

/** Another worker may have the conversation by now. Whoever catches this does nothing more with it. */
export class LeaseLost extends Error {}

/** A conversation that this worker alone may advance, and its state as of the claim. */
export interface Lease {
  conversation: string;
  settingsVersion: number;
  /** The remembered history and every open turn, oldest first. */
  turns: Turn[];
  /** What is still to be delivered, in order. */
  outbox: OutboxEntry[];
  /** A call on a card has changed since `outbox` was read. */
  cardsChanged: boolean;
  /** The ids of all entries that have been in `outbox`. */
  outboxSeen: Set<string>;
  /** The last entry that was sent, whose row goes with the release. That saves an ordinary turn a write. */
  lastDelivered?: string;
  /** The delivery under way, which the next one waits for. */
  delivering: Promise<unknown>;
  historyFrom: number;
  variables: Record<string, string>;
  /** The conversation was changed behind this state, so it must be read again before the next turn. */
  outdated: boolean;
  /** Call before anything leaves for a platform, where no fence can stop it. */
  isHeld(): boolean;
  /** Runs a `fenced` statement, or throws `LeaseLost`. */
  write<Row>(fencedStatement: Statement<Row>, ...values: unknown[]): Promise<Row>;
  /** Returns whether a message or a click came in meanwhile. */
  release(wakeAt: number): Promise<boolean>;
}

export function checkLease(lease: Lease): void {
  if (!lease.isHeld()) throw new LeaseLost();
}

/**
 * A write that only the lease holder can make. `changes` are common table expressions, each of which joins `lease`;
 * their parameters start at $3. The row lock makes a new claim wait for a write that has begun.
 */
export const fenced = <Row>(name: string, changes: string, result = '') =>
  statement<Row>(
    name,
    `WITH lease AS (SELECT id AS conversation FROM "Conversation" WHERE id = $1 AND fence = $2 FOR SHARE), ${changes}
     SELECT ${result} FROM lease`,
  );

/** True for a row that has no living owner but perhaps `me`. Taking the owner's presence lock shows that it is gone. */
export const claimableBy = (me: string) =>
  `("leaseOwner" IS NULL OR "leaseOwner" = ${me} OR pg_try_advisory_xact_lock_shared(${LOCKS.presence}, "leaseOwner"))`;

/** Bounds the cost of a claim. The history is cut well below it. */
const MAX_TURNS_READ = 300;

export const DUE_OUTBOX = `SELECT coalesce(json_agg(entry ORDER BY position), '[]') FROM "Outbox" entry
  WHERE "conversationId" = $1 AND "dueAt" IS NOT NULL`;

// One character more than is told shows that there is more.
const REMEMBERED_CALL = `CASE WHEN kept.status = 'open' OR octet_length(result) <= ${EARLIER_RESULT_CHARACTERS} THEN call
  ELSE json_populate_record(call, json_build_object('result', left(result, ${EARLIER_RESULT_CHARACTERS + 1}))) END`;

type Claimed = Pick<Lease, 'settingsVersion' | 'turns' | 'outbox' | 'variables'> & {
  fence: number;
  nudges: number;
  historyFrom: string;
  isWhole: boolean;
};

// A statement reads as of its start. What it reads is whole unless another worker could write while it waited for the
// row, and `nudges` is read the same way, so that a message which came meanwhile shows up at the release.
const CLAIM = statement<Claimed>(
  'claim',
  `WITH seen AS (SELECT fence, nudges, "leaseOwner" FROM "Conversation" WHERE id = $1), claimed AS (
     UPDATE "Conversation" SET "leaseOwner" = $2, fence = fence + 1
     WHERE id = $1 AND "wakeAt" IS NOT NULL AND ${claimableBy('$2')}
     RETURNING fence, "historyFrom", variables
   )
   SELECT claimed.*, seen.nudges, seen.fence + 1 = claimed.fence AND coalesce(seen."leaseOwner", $2) = $2 AS "isWhole",
     (SELECT version FROM "Settings") AS "settingsVersion",
     (${DUE_OUTBOX}) AS outbox,
     (SELECT coalesce(json_agg(turn ORDER BY id), '[]') FROM (
        SELECT *, (SELECT coalesce(json_agg(${REMEMBERED_CALL} ORDER BY step, position), '[]')
                   FROM "AgentToolExecution" call WHERE "turnId" = kept.id) AS calls
        FROM (
          (SELECT * FROM "Turn" WHERE "conversationId" = $1 AND status = 'open')
          UNION ALL
          (SELECT * FROM "Turn" WHERE "conversationId" = $1 AND id >= claimed."historyFrom" AND status IN ('done', 'overheard')
           ORDER BY id DESC LIMIT ${MAX_TURNS_READ})
        ) kept
      ) turn) AS turns
   FROM claimed, seen`,
);

const RELEASE = statement<{ nudged: boolean }>(
  'release',
  `WITH released AS (
     UPDATE "Conversation" SET "leaseOwner" = NULL, "historyFrom" = greatest("historyFrom", $5),
       "wakeAt" = CASE WHEN nudges = $3 THEN $4 ELSE now() END
     WHERE id = $1 AND fence = $2
     RETURNING nudges <> $3 AS nudged
   ), delivered AS (DELETE FROM "Outbox" USING released WHERE id = $6)
   SELECT nudged FROM released`,
);

/** Takes the conversation, unless it has nothing to do or a living worker has it. */
export async function claim(
  { database }: Pick<Core, 'database'>,
  presence: Presence,
  conversation: string,
): Promise<Lease | undefined> {
  const [claimed] = await database.run(CLAIM, conversation, presence.id);
  if (!claimed) return undefined;
  if (!claimed.isWhole) return claim({ database }, presence, conversation);

  const lease: Lease = {
    ...claimed,
    conversation,
    cardsChanged: false,
    outboxSeen: new Set(),
    delivering: Promise.resolve(),
    outdated: false,
    historyFrom: Number(claimed.historyFrom),
    isHeld: presence.isAlive,
    async write(fencedStatement, ...values) {
      const [row] = await database.run(fencedStatement, conversation, claimed.fence, ...values);
      if (!row) throw new LeaseLost();
      return row;
    },
    async release(wakeAt) {
      const when = Number.isFinite(wakeAt) ? new Date(wakeAt) : null;
      return (await lease.write(RELEASE, claimed.nudges, when, lease.historyFrom, lease.lastDelivered)).nudged;
    },
  };
  return lease;
}
