import type { Call } from '../approvals/call.ts';
import { insertIntoOutbox, type OutboxEntry } from '../channel/outbox.ts';
import { cleanJson } from '../store/clean.ts';
import { fenced, type Lease } from './lease.ts';
import type { Turn } from './turn.ts';

const SAVE = fenced(
  'save-turn',
  `turn AS (
     UPDATE "Turn" SET status = new.status, bot = new.bot, context = new.context,
       privacy = new.privacy, problem = new.problem, "startedAt" = new."startedAt",
       steps = new.steps, told = new.told, waits = new.waits, progress = new.progress,
       "inputTokens" = new."inputTokens", "outputTokens" = new."outputTokens",
       "finishedAt" = CASE WHEN new.status <> 'open' THEN now() END
     FROM lease, json_populate_record(NULL::"Turn", $4) new WHERE "Turn".id = $3
   ), calls AS (
     INSERT INTO "AgentToolExecution"
     SELECT new.* FROM lease, json_populate_recordset(NULL::"AgentToolExecution", $5) new
     ON CONFLICT (id) DO UPDATE SET card = excluded.card
   ), entries AS (${insertIntoOutbox('lease', '$6')})`,
);

type Additions = {
  /** Calls that are new, or newly put on a card. Every other change to a call is a guarded move. */
  calls?: Call[];
  outbox?: OutboxEntry[];
};

/** Records where the turn stands, together with what it set in motion: all of it or nothing. */
export async function saveTurn(lease: Lease, turn: Turn, { calls = [], outbox = [] }: Additions = {}): Promise<void> {
  const changed = cleanJson({ ...turn, message: undefined, calls: undefined });
  await lease.write(SAVE, turn.id, changed, cleanJson(calls), cleanJson(outbox));
  // A delivery that runs alongside may have read them already.
  lease.outbox.push(...outbox.filter(({ id }) => !lease.outboxSeen.has(id)));
  for (const { id } of outbox) lease.outboxSeen.add(id);
}

const REMEMBER_PROGRESS = fenced(
  'remember-progress',
  'turn AS (UPDATE "Turn" SET progress = $4 FROM lease WHERE id = $3)',
);

export const saveProgress = (lease: Lease, turn: Turn) =>
  lease.write(REMEMBER_PROGRESS, turn.id, cleanJson(turn.progress));

const COUNT_FAILURE = fenced('count-failure', 'turn AS (UPDATE "Turn" SET failures = $4 FROM lease WHERE id = $3)');

export const countFailure = (lease: Lease, turn: Turn) => lease.write(COUNT_FAILURE, turn.id, ++turn.failures);
