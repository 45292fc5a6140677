import type { Card } from '../channel/content.ts';
import { insertIntoOutbox, newEntry, plainAnswer } from '../channel/outbox.ts';
import type { Action } from '../commands/action.ts';
import { say } from '../commands/reply.ts';
import { NUDGE } from '../conversation/nudge.ts';
import { type Request, type Step, type Turn, wordsOf } from '../conversation/turn.ts';
import { escapeMarkdown } from '../markdown/escape.ts';
import { audit } from '../store/audit.ts';
import { cleanJson } from '../store/clean.ts';
import { statement } from '../store/database.ts';
import { UserError } from '../support/errors.ts';
import { isRequester } from './votes.ts';

export const shareCard = (turn: Turn): Card => ({
  summary: 'Only you can see this answer.',
  sections: [
    {
      text: 'Only you can see this answer, since it draws on your own account. Share posts it where you asked.',
      buttons: [{ label: 'Share', action: `share:${turn.id}` }],
    },
  ],
});

const SHARE = statement(
  'share-answer',
  `WITH nudged AS (UPDATE "Conversation" SET ${NUDGE} WHERE id = $1 RETURNING id),
   shared AS (
     UPDATE "Turn" SET privacy = 'shared' FROM nudged WHERE "Turn".id = $2 AND privacy = 'private' RETURNING nudged.id AS conversation
   ) ${insertIntoOutbox('shared', '$3')} RETURNING id`,
);

export const share: Action = async ({ core, settings, person }, [id]) => {
  const turn = await core.database.prisma.turn.findFirst({ where: { id: Number(id) || 0, status: 'done' } });
  if (!turn || !isRequester(settings, turn, person.id))
    throw new UserError('Only the person who asked can share an answer.');
  const name = escapeMarkdown((turn.context as Turn['context'])?.senderName ?? turn.requester);
  const markdown = `Shared by ${name}:\n\n${wordsOf(turn.steps as unknown as Step[])}`;
  const entry = newEntry((turn.message as Request).place.replyTo, plainAnswer(markdown));
  const posted = await core.database.run(SHARE, turn.conversationId, turn.id, cleanJson([entry]));
  if (posted.length === 0) throw new UserError('This answer is shared already.');
  core.wake(turn.conversationId);
  await audit(core.database, person.id, 'shared a private answer', { conversation: turn.conversationId });
  return say('Shared.');
};
