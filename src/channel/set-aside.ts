// A message whose repeats are spent may be in the chat twice, or not at all. Only a person can tell, so it stays in the
// outbox without being due, and a notice with a button takes its place.
import type { Action } from '../commands/action.ts';
import { fenced, type Lease } from '../conversation/lease.ts';
import { NUDGE } from '../conversation/nudge.ts';
import { statement } from '../store/database.ts';
import { UserError } from '../support/errors.ts';
import type { Card } from './content.ts';
import { newEntry, type OutboxEntry } from './outbox.ts';

const NOTICE = 'I could not confirm that my last message arrived. If anything is missing, I can send it again.';

export const offerCard = (entry: string): Card => ({
  summary: NOTICE,
  sections: [{ text: NOTICE, buttons: [{ label: 'Send it again', action: `resend:${entry}` }] }],
});

// The one doubt that stays has the next send marked as a possible repeat. The time is for retention.
const SET_ASIDE = fenced(
  'set-aside',
  `entry AS (
     UPDATE "Outbox" SET doubts = 1, failures = 0, "dueAt" = NULL, content = content || jsonb_build_object('setAsideAt', now())
     FROM lease WHERE id = $3 RETURNING "Outbox".*
   ), offer AS (
     INSERT INTO "Outbox" (id, position, "conversationId", address, content)
     SELECT $4, position, "conversationId", address, $5 FROM entry
   )`,
);

/** Puts an offer in the place of `entry`, which is first in the outbox. */
export async function setAside(lease: Lease, entry: OutboxEntry): Promise<void> {
  const offer = newEntry(entry.address, { kind: 'offer', entry: entry.id });
  await lease.write(SET_ASIDE, entry.id, offer.id, JSON.stringify(offer.content));
  lease.outboxSeen.add(offer.id);
  lease.outbox[0] = offer;
}

// The conversation is locked before the entry, as in a fenced write.
const RESEND = statement<{ conversation: string }>(
  'resend',
  `WITH nudged AS (
     UPDATE "Conversation" SET ${NUDGE} WHERE id = (SELECT "conversationId" FROM "Outbox" WHERE id = $1) RETURNING id
   )
   UPDATE "Outbox" SET "dueAt" = now() FROM nudged WHERE "Outbox".id = $1 AND "dueAt" IS NULL AND posted IS NULL
   RETURNING nudged.id AS conversation`,
);

/** Anyone who sees the button may press it, since the message goes only where it was going. */
export const resend: Action = async ({ core }, [entry = '']) => {
  const [due] = await core.database.run(RESEND, entry);
  if (!due) throw new UserError('That has arrived by now, or I no longer have it.');
  core.wake(due.conversation);
  return {};
};
