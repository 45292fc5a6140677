// Each statement deals with one batch of what is older than $1, and returns a row for each thing that it dealt with.
import { statement } from '../store/database.ts';

export const BATCH = 500;

/** A platform may deliver a message again for this long, and only its row says that it was answered. */
const REDELIVERY = `interval '4 days'`;

// What follows an open turn may be its delegate's answer, and an unsent entry may need a turn's files or calls.
const oldTurns = (alsoIf: string) =>
  `SELECT id FROM "Turn" turn
   WHERE "createdAt" < $1 AND coalesce("finishedAt", "createdAt") < $1 AND ${alsoIf}
     AND NOT EXISTS (SELECT FROM "Turn" WHERE "conversationId" = turn."conversationId" AND status = 'open' AND id <= turn.id)
     AND NOT EXISTS (SELECT FROM "Outbox" WHERE "conversationId" = turn."conversationId" AND "dueAt" IS NOT NULL)
   ORDER BY "createdAt" LIMIT ${BATCH}`;

// A message that comes meanwhile saves its conversation, even if it is answered by then: `seen` is the row as it was.
const DELETE_TURNS = statement(
  'delete-old-turns',
  `WITH gone AS (
     DELETE FROM "Turn" WHERE id = ANY(ARRAY(${oldTurns(`"createdAt" < now() - ${REDELIVERY}`)})) RETURNING id, "conversationId"
   ), emptied AS (
     DELETE FROM "Conversation" conversation WHERE id IN (SELECT "conversationId" FROM gone) AND "wakeAt" IS NULL
       AND nudges = (SELECT nudges FROM "Conversation" seen WHERE seen.id = conversation.id)
       AND NOT EXISTS (SELECT FROM "Turn" WHERE "conversationId" = conversation.id AND id NOT IN (SELECT id FROM gone))
   ) SELECT FROM gone`,
);

const BLANK_MESSAGE = `jsonb_build_object('id', "messageId", 'sender', jsonb_build_object('id', requester),
  'place', message->'place', 'addressedTo', message->'addressedTo', 'text', '')`;

const BLANK_TURNS = statement(
  'blank-old-turns',
  `WITH blanked AS (
     UPDATE "Turn" SET status = 'skipped', message = ${BLANK_MESSAGE}, context = NULL, steps = '[]', problem = NULL
     WHERE id = ANY(ARRAY(${oldTurns(`message <> ${BLANK_MESSAGE}`)})) RETURNING id
   ), files AS (DELETE FROM "File" WHERE "turnId" IN (SELECT id FROM blanked)),
   calls AS (UPDATE "AgentToolExecution" SET "turnId" = NULL WHERE "turnId" IN (SELECT id FROM blanked))
   SELECT FROM blanked`,
);

// The model would read a turn without its calls as one whose calls never ran, so its memory starts after that turn.
const DELETE_CALLS = statement(
  'delete-old-calls',
  `WITH gone AS (
     DELETE FROM "AgentToolExecution" WHERE id = ANY(ARRAY(
       SELECT id FROM "AgentToolExecution" call WHERE "createdAt" < $1 AND "finishedAt" < $1
         AND NOT EXISTS (SELECT FROM "Turn" WHERE id = call."turnId" AND status = 'open')
         AND NOT EXISTS (SELECT FROM "Outbox" WHERE card = call.card AND "dueAt" IS NOT NULL)
       ORDER BY "createdAt" LIMIT ${BATCH}
     )) RETURNING "turnId"
   ), forgotten AS (
     UPDATE "Conversation" SET "historyFrom" = greatest("historyFrom", last + 1)
     FROM (SELECT "conversationId", max(id) AS last FROM "Turn" JOIN gone ON id = "turnId" GROUP BY 1) turns
     WHERE id = "conversationId"
   ) SELECT FROM gone`,
);

const deleteFrom = (table: string, condition: string) =>
  statement(
    `delete-old-${table}`,
    `DELETE FROM "${table}" WHERE id = ANY(ARRAY(SELECT id FROM "${table}" old WHERE ${condition} LIMIT ${BATCH})) RETURNING 1`,
  );

const DELETE_SET_ASIDE = statement(
  'delete-set-aside',
  `DELETE FROM "Outbox" WHERE card IS NULL AND "dueAt" IS NULL AND (content->>'setAsideAt')::timestamptz < $1 RETURNING 1`,
);

export const OF_CONVERSATIONS = [DELETE_TURNS, BLANK_TURNS, DELETE_SET_ASIDE];

export const OF_AUDIT = [DELETE_CALLS, deleteFrom('AuditEvent', 'at < $1'), deleteFrom('SettingsChange', 'at < $1')];

/** Errand's notes of where it posted cards that will never change again. */
export const SETTLED_CARDS = deleteFrom(
  'Outbox',
  `card IS NOT NULL
   AND NOT EXISTS (SELECT FROM "Outbox" WHERE card = old.card AND "dueAt" IS NOT NULL)
   AND NOT EXISTS (SELECT FROM "AgentToolExecution" WHERE card = old.card AND coalesce("finishedAt", 'infinity') >= $1)`,
);
