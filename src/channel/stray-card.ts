// Where a platform cannot find an earlier post, a card whose send was in doubt may be in the chat under a reference
// that Errand never learned. A click gives it away, and from then on it is kept up to date like any other.
import { NUDGE } from '../conversation/nudge.ts';
import type { Core } from '../core.ts';
import { statement } from '../store/database.ts';
import type { Click } from './host.ts';

// A card that was set aside takes the reference itself. Any other is, or will be, a message of its own.
// The conversation is locked before the entry, as in a fenced write.
const ADOPT = statement<{ id: string }>(
  'adopt-stray-card',
  `WITH here AS (
     SELECT *, posted IS NULL AND "dueAt" IS NULL AS "isSetAside" FROM "Outbox"
     WHERE card = coalesce((SELECT card FROM "AgentToolExecution" WHERE id = $1), $1) AND address->>'chat' = $2
   ), doubted AS (
     SELECT * FROM here WHERE (posted IS NULL OR content ? 'wasRepeated') AND NOT EXISTS (SELECT FROM here WHERE posted = $3)
     ORDER BY position LIMIT 1
   ), nudged AS (
     UPDATE "Conversation" SET ${NUDGE} WHERE id = (SELECT "conversationId" FROM doubted) RETURNING id
   ), adopted AS (
     INSERT INTO "Outbox" (id, "conversationId", address, content, card, posted)
     SELECT CASE WHEN "isSetAside" THEN doubted.id ELSE left(md5(card || $3), 20) END,
       nudged.id, address, content || '{"wasRepeated": true}', card, $3
     FROM doubted, nudged
     ON CONFLICT (id) DO UPDATE SET posted = $3, content = excluded.content, "dueAt" = now()
   ) SELECT id FROM nudged`,
);

/** Changes nothing unless the clicked message is such a copy. Safe to repeat. */
export async function adoptStrayCard(core: Core, { action, place, posted }: Click): Promise<void> {
  // Each button of a card names one of its calls, or the card itself.
  const [, callOrCard] = action.split(':');
  if (!posted || !callOrCard) return;
  for (const { id } of await core.database.run(ADOPT, callOrCard, place.replyTo.chat, posted)) core.wake(id);
}
