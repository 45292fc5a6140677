import { isAdmin } from '../access/people.ts';
import type { Interaction } from '../channel/host.ts';
import type { Message } from '../channel/message.ts';
import type { Core } from '../core.ts';
import { cleanJson } from '../store/clean.ts';
import { statement } from '../store/database.ts';
import { signalWith } from '../store/session.ts';
import { NUDGE } from './nudge.ts';

// The message that asked is stored with its effect, or a second copy of it could find nothing to stop and start a turn.
// For a scheduled run it may be the first word of its conversation.
const STOP = statement(
  'stop-turns',
  `WITH nudged AS (UPDATE "Conversation" SET ${NUDGE} WHERE id = ANY($1) RETURNING id), stopped AS (
     UPDATE "Turn" SET stopped = true FROM nudged
     WHERE "conversationId" = nudged.id AND status = 'open' AND (requester = $2 OR $3)
       AND NOT EXISTS (SELECT FROM "Turn" WHERE "messageId" = $4)
     RETURNING "conversationId", "Turn".id
   ), asked AS (SELECT FROM stopped WHERE $4 IS NOT NULL LIMIT 1), conversation AS (
     INSERT INTO "Conversation" (id, platform) SELECT $6, $7 FROM asked ON CONFLICT DO NOTHING
   ), message AS (
     INSERT INTO "Turn" ("conversationId", "messageId", requester, message, status)
     SELECT $6, $4, $2, $5, 'skipped' FROM asked ON CONFLICT ("messageId") DO NOTHING
   )
   SELECT ${signalWith('stop', 'json_build_array("conversationId", id)::text')} FROM stopped`,
);

// A scheduled run has a conversation to itself, in which nobody can speak, so it is found by where it posts. One that
// posts in the open channel is answered in a thread, which is any in which no bot has spoken.
const SCHEDULED_HERE = statement<{ id: string }>(
  'scheduled-runs-here',
  `SELECT DISTINCT "conversationId" AS id FROM "Turn", jsonb_extract_path_text(message, 'place', 'replyTo', 'thread') thread
   WHERE status = 'open' AND message ? 'unattended' AND message#>>'{place,channel}' = $2 AND "conversationId" <> $1
     AND (thread IS NOT DISTINCT FROM $3
       OR thread IS NULL AND NOT EXISTS (SELECT FROM "Turn" WHERE "conversationId" = $1 AND bot IS NOT NULL))`,
);

/**
 * Stops the person's open turns in a place, and says whether there were any. An admin who tells the bot itself
 * stops everyone's. A message that is already stored stops nothing, so a redelivered "stop" cannot hit a later turn.
 */
export async function stopTurns(core: Core, { person, place }: Interaction, message?: Message): Promise<boolean> {
  const admin = message?.addressedTo !== 'unclear' && isAdmin(core, await core.settings.current(), person.id);
  const scheduled = await core.database.run(SCHEDULED_HERE, place.conversation, place.channel, place.replyTo.thread);
  const conversations = [place.conversation, ...scheduled.map(({ id }) => id)];
  const asked = [message?.id, message && cleanJson(message), place.conversation, place.replyTo.platform];
  const stopped = await core.database.run(STOP, conversations, person.id, admin, ...asked);
  for (const conversation of conversations) core.wake(conversation);
  return stopped.length > 0;
}
