import type { PersonId } from '../channel/message.ts';
import { type Database, statement } from '../store/database.ts';
import type { Call } from './call.ts';

export type NamedCall = Call & { requesterName: string };

function finder<Key>(name: string, condition: string) {
  const find = statement<{ call: NamedCall }>(
    `find-calls-${name}`,
    `SELECT to_json(named) AS call FROM (
       SELECT call.*, coalesce(context->>'senderName', call.requester) AS "requesterName"
       FROM "AgentToolExecution" call JOIN "Turn" ON "Turn".id = "turnId" WHERE ${condition}
     ) named ORDER BY "turnId", step, position`,
  );
  return async (database: Database, key: Key) => (await database.run(find, key)).map((row) => row.call);
}

const callsById = finder<string>('by-id', 'call.id = $1');

export const findCall = async (database: Database, id: string): Promise<NamedCall | undefined> =>
  (await callsById(database, id))[0];

export const callsOnCard = finder<string>('on-card', 'call.card = $1');

/** Those that wait for a person, oldest first. */
export const openCallsOf = finder<PersonId[]>('open', 'call.requester = ANY($1) AND call."expiresAt" IS NOT NULL');

/** SQL for the calls of the turn that a query names `turn`, with those of the bots that it handed over to. */
export const CALLS_WITH_DELEGATES = `"AgentToolExecution" call WHERE "turnId" = ANY(ARRAY(
  WITH RECURSIVE chain AS (
    SELECT turn.id UNION ALL SELECT child.id FROM "Turn" child JOIN chain ON (child.message->>'parent')::bigint = chain.id
    WHERE child."conversationId" = turn."conversationId" AND child.id > turn.id
  ) SELECT id FROM chain))`;
