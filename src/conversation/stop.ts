import { isAdmin } from '../access/people.ts';
import type { Interaction } from '../channel/host.ts';
import type { Message } from '../channel/message.ts';
import type { Core } from '../core.ts';
import { statement } from '../store/database.ts';
import { NUDGE } from './nudge.ts';

const STOP = statement<{ id: string }>(
  'stop-turns',
  `WITH nudged AS (UPDATE "Conversation" SET ${NUDGE} WHERE id = $1 RETURNING id)
   UPDATE "Turn" SET stopped = true FROM nudged
   WHERE "conversationId" = nudged.id AND status = 'open' AND (requester = $2 OR $3)
     AND NOT EXISTS (SELECT FROM "Turn" WHERE "messageId" = $4)
   RETURNING "Turn".id`,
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
export async function stopTurns(
  core: Core,
  { person, place }: Interaction,
  message?: Pick<Message, 'id' | 'addressedTo'>,
): Promise<boolean> {
  const admin = message?.addressedTo !== 'unclear' && isAdmin(core, await core.settings.current(), person.id);
  const scheduled = await core.database.run(SCHEDULED_HERE, place.conversation, place.channel, place.replyTo.thread);
  let count = 0;
  for (const conversation of [place.conversation, ...scheduled.map(({ id }) => id)]) {
    const stopped = await core.database.run(STOP, conversation, person.id, admin, message?.id);
    for (const { id } of stopped) await core.session.send('stop', JSON.stringify([conversation, Number(id)]));
    core.wake(conversation);
    count += stopped.length;
  }
  return count > 0;
}
