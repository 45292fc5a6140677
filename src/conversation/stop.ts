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

/**
 * Stops the person's open turns in a conversation, and says whether there were any. An admin who tells the bot itself
 * stops everyone's. A message that is already stored stops nothing, so a redelivered "stop" cannot hit a later turn.
 */
export async function stopTurns(
  core: Core,
  { person, place }: Interaction,
  message?: Pick<Message, 'id' | 'addressedTo'>,
): Promise<boolean> {
  const admin = message?.addressedTo !== 'unclear' && isAdmin(core, await core.settings.current(), person.id);
  const stopped = await core.database.run(STOP, place.conversation, person.id, admin, message?.id);
  for (const { id } of stopped) await core.session.send('stop', JSON.stringify([place.conversation, Number(id)]));
  core.wake(place.conversation);
  return stopped.length > 0;
}
