import type { PersonId } from '../channel/message.ts';
import type { Core } from '../core.ts';
import { statement } from '../store/database.ts';
import type { Prisma } from '../store/generated/client.ts';
import { pause } from '../support/time.ts';

/** Stands in the audit for anyone who was erased. */
export const ERASED = 'erased:person';

const WIND_DOWN = { timeoutMs: 5000, pollMs: 50 };
/** The audit is read from end to end, and may hold millions of rows. */
const TRANSACTION = { timeout: 10 * 60_000 };

/** `ids` is a regular expression for the accounts, to find them inside other text. */
type Erasure = { sql: Prisma.TransactionClient; accounts: PersonId[]; ids: string };

const IS_WINDING_DOWN = statement(
  'is-winding-down',
  `SELECT FROM "Turn" WHERE requester = ANY($1) AND status = 'open'
   UNION ALL
   SELECT FROM "Outbox" JOIN "AgentToolExecution" USING (card) WHERE requester = ANY($1) AND "dueAt" IS NOT NULL
   LIMIT 1`,
);

/** Erases what a removed person wrote and what is stored about them, all of it or none. Returns the receipt. */
export async function eraseData({ database }: Core, accounts: PersonId[]): Promise<string[]> {
  // Cards are drawn from the rows that are about to go, so workers get a moment to show them as withdrawn.
  const deadline = Date.now() + WIND_DOWN.timeoutMs;
  while (Date.now() < deadline && (await database.run(IS_WINDING_DOWN, accounts)).length > 0) {
    await pause(WIND_DOWN.pollMs);
  }
  // Matches a whole id, so that telegram:100 leaves telegram:1002 alone.
  const ids = `\\m(${accounts.map((account) => account.replace(/\W/g, '\\$&')).join('|')})(?![\\w-])`;

  return database.prisma.$transaction(async (sql) => {
    const erasure = { sql, accounts, ids };
    await fenceOffWorkers(erasure);
    const records = (await blankCalls(erasure)) + (await blankRecords(erasure));
    return [
      `Messages erased, with their files and answers: ${await deleteMessages(erasure)}`,
      `Audit records left without their identity and content: ${records}`,
    ];
  }, TRANSACTION);
}

/** A worker that is still in one of their turns can then write nothing back. The sweep resumes the others' turns. */
const fenceOffWorkers = ({ sql, accounts }: Erasure) => sql.$executeRaw`
  UPDATE "Conversation" SET fence = fence + 1, "leaseOwner" = NULL, "wakeAt" = now()
  WHERE id IN (SELECT "conversationId" FROM "Turn" WHERE requester = ANY(${accounts}) AND status = 'open')`;

async function blankCalls({ sql, accounts, ids }: Erasure): Promise<number> {
  await sql.$executeRaw`
    DELETE FROM "Outbox" WHERE card IN (SELECT card FROM "AgentToolExecution" WHERE requester = ANY(${accounts}))`;
  // A direct chat's channel would name them too.
  const asked = await sql.$executeRaw`
    UPDATE "AgentToolExecution" call SET requester = ${ERASED}, arguments = '{}', result = NULL, need = NULL, card = NULL,
      "expiresAt" = NULL, revision = revision + 1,
      channel = coalesce((SELECT call.channel FROM "Turn" WHERE id = "turnId" AND message->'place' ? 'space'), ${ERASED}),
      status = CASE WHEN status IN ('running', 'unknown') THEN 'dismissed'
        WHEN status IN ('pending', 'approved', 'waiting') THEN 'withdrawn' ELSE status END
    WHERE requester = ANY(${accounts})`;
  // Their vote on a call that has not run yet is dropped, and stays as nobody's on any other.
  const involved = await sql.$queryRaw<{ requester: string }[]>`
    UPDATE "AgentToolExecution" SET revision = revision + 1,
      approval = regexp_replace(approval::text, ${ids}, ${ERASED}, 'g')::jsonb,
      votes = (
        SELECT coalesce(jsonb_agg(CASE WHEN vote->>'person' = ANY(${accounts})
          THEN vote || jsonb_build_object('person', ${ERASED}::text, 'name', ${ERASED}::text) ELSE vote END), '[]')
        FROM jsonb_array_elements(votes) vote
        WHERE status NOT IN ('pending', 'approved', 'waiting') OR vote->>'person' <> ALL(${accounts})
      ),
      result = CASE WHEN "decidedBy" = ANY(${accounts}) AND status IN ('denied', 'dismissed') THEN NULL ELSE result END,
      "deciderName" = CASE WHEN concat_ws(' ', "decidedBy", votes) ~ ${ids} THEN NULL ELSE "deciderName" END,
      "decidedBy" = regexp_replace("decidedBy", ${ids}, ${ERASED})
    WHERE concat_ws(' ', "decidedBy", votes, approval) ~ ${ids}
    RETURNING requester`;
  return asked + involved.filter(({ requester }) => requester !== ERASED).length;
}

async function blankRecords({ sql, accounts, ids }: Erasure): Promise<number> {
  const events = await sql.$executeRaw`
    UPDATE "AuditEvent" SET actor = regexp_replace(actor, ${ids}, ${ERASED}), detail = CASE
      WHEN actor = ANY(${accounts}) THEN '{}' ELSE regexp_replace(detail::text, ${ids}, ${ERASED}, 'g')::jsonb END
    WHERE concat_ws(' ', actor, detail) ~ ${ids}`;
  const changes = await sql.$executeRaw`
    UPDATE "SettingsChange" SET author = regexp_replace(author, ${ids}, ${ERASED}),
      path = regexp_replace(path::text, ${ids}, ${ERASED}, 'g')::text[],
      before = regexp_replace(before::text, ${ids}, ${ERASED}, 'g')::jsonb,
      after = regexp_replace(after::text, ${ids}, ${ERASED}, 'g')::jsonb
    WHERE concat_ws(' ', author, path, before, after) ~ ${ids}`;
  // A bot's totals are the sum of these rows, each of which needs a name of its own.
  await sql.$executeRaw`
    WITH aliases AS MATERIALIZED (
      SELECT account, 'erased:' || left(gen_random_uuid()::text, 8) AS alias FROM unnest(${accounts}::text[]) account
    ) UPDATE "UsageDay" SET name = alias, "lastTurn" = NULL FROM aliases WHERE name = account`;
  return events + changes;
}

async function deleteMessages({ sql, accounts, ids }: Erasure): Promise<number> {
  const turns = await sql.$queryRaw<{ conversation: string; isShared: boolean }[]>`
    DELETE FROM "Turn" WHERE requester = ANY(${accounts})
    RETURNING "conversationId" AS conversation, message->'place' ? 'space' AS "isShared"`;
  const theirs = [...new Set(turns.filter((turn) => !turn.isShared).map((turn) => turn.conversation))];
  await sql.$executeRaw`
    DELETE FROM "Conversation" WHERE (id = ANY(${theirs}) OR id ~ ${ids})
      AND NOT EXISTS (SELECT FROM "Turn" WHERE "conversationId" = "Conversation".id)`;
  await sql.$executeRaw`UPDATE "Conversation" SET partner = NULL WHERE partner = ANY(${accounts})`;
  await sql.$executeRaw`DELETE FROM "Outbox" WHERE address::text ~ ${ids}`;
  await sql.$executeRaw`DELETE FROM "Counter" WHERE key ~ ${ids} OR substring(key FROM ':(.*)') = ANY(${theirs})`;
  await sql.$executeRaw`DELETE FROM "Note" WHERE key ~ ${ids}`;
  return turns.length;
}
