import { z } from 'zod';
import { type Place, platformOf } from '../channel/message.ts';
import { personId } from '../settings/values.ts';
import { type Database, statement } from '../store/database.ts';

export const conversationFilter = z.object({
  channel: z.string().describe('A channel, or a platform such as mcp').optional(),
  person: personId.optional(),
});

/** It holds nothing that was said, so a list can be shown without opening anything private. */
export type ConversationSummary = {
  id: string;
  place: Place;
  lastTurn: number;
  lastAt: Date;
  /** Who spoke last. */
  person: string;
  personName: string | null;
  bots: string[];
  turns: number;
  calls: number;
  isOpen: boolean;
  hasPrivateTurn: boolean;
};

// It has no name, so it is planned for each filter.
const LIST = statement<ConversationSummary>(
  '',
  `SELECT "conversationId" AS id, message->'place' AS place, last.id::float8 AS "lastTurn", "createdAt" AS "lastAt",
     requester AS person, coalesce(context->>'senderName', message->'sender'->>'name') AS "personName", counts.*
   FROM (
     SELECT * FROM "Turn" turn
     WHERE ($2::bigint IS NULL OR id < $2) AND ($4::text IS NULL OR requester = $4)
       AND ($3::text IS NULL OR "conversationId" = $3 OR starts_with("conversationId", $3 || ':') OR $3 LIKE '%:%' AND message->'place'->>'channel' = $3)
       AND NOT EXISTS (
         SELECT FROM "Turn" later WHERE later."conversationId" = turn."conversationId" AND later.id > turn.id
           AND ($4::text IS NULL OR later.requester = $4) OFFSET 0
       )
     ORDER BY id DESC LIMIT $1
   ) last, LATERAL (
     SELECT coalesce(array_agg(DISTINCT bot) FILTER (WHERE bot IS NOT NULL), '{}') AS bots, count(*)::int AS turns,
       sum((SELECT count(*) FROM "AgentToolExecution" WHERE "turnId" = turn.id))::int AS calls,
       bool_or(status = 'open') AS "isOpen", count(privacy) > 0 AS "hasPrivateTurn"
     FROM "Turn" turn WHERE "conversationId" = last."conversationId"
   ) counts
   ORDER BY last.id DESC`,
);

/** The most recently active first. `before` is the `lastTurn` of the one that ended the page before. */
export const listConversations = (
  database: Database,
  { channel, person }: z.output<typeof conversationFilter>,
  limit: number,
  before?: number,
): Promise<ConversationSummary[]> => database.run(LIST, limit, before, channel, person);

/** A direct message or an assistant's question, which no team could read. */
export const isSecluded = ({ space, remote }: Place): boolean => !space || remote === true;

export const isPrivate = ({ place, hasPrivateTurn }: ConversationSummary): boolean =>
  hasPrivateTurn || isSecluded(place);

export function describePlace(place: Place): string {
  if (place.remote) return platformOf(place.conversation).toUpperCase();
  return place.space ? place.channel : `${platformOf(place.conversation)} direct`;
}
