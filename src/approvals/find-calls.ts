import { type Database, statement } from '../store/database.ts';
import type { Call } from './call.ts';

export type NamedCall = Call & { requesterName: string };

const findBy = (column: string) =>
  statement<{ call: NamedCall }>(
    `find-calls-by-${column}`,
    `SELECT to_json(named) AS call FROM (
       SELECT call.*, coalesce(context->>'senderName', call.requester) AS "requesterName"
       FROM "AgentToolExecution" call JOIN "Turn" ON "Turn".id = "turnId" WHERE call.${column} = $1
     ) named ORDER BY position`,
  );
const BY_ID = findBy('id');
const BY_CARD = findBy('card');

export const findCall = async (database: Database, id: string): Promise<NamedCall | undefined> =>
  (await database.run(BY_ID, id))[0]?.call;

export const callsOnCard = async (database: Database, card: string): Promise<NamedCall[]> =>
  (await database.run(BY_CARD, card)).map((row) => row.call);
