import { z } from 'zod';
import { conversationCallsKey } from '../limits/limits.ts';
import { UserError } from '../support/errors.ts';
import { command } from './command.ts';
import { say } from './reply.ts';

const notHere = (word: string) =>
  new UserError(`We have no conversation right here. In a thread, mention me with just the word \`${word}\`.`);

export const newConversation = command({
  name: 'new',
  summary: 'Start afresh in this conversation',
  access: 'member',
  input: z.object({}),
  async run(_input, { core, place: { conversation }, id }) {
    // Said as a message, it ends the history at that message, and not at later ones that are already waiting.
    const found = await core.database.prisma.$executeRaw`
      WITH counted AS (DELETE FROM "Counter" WHERE key = ${conversationCallsKey(conversation)})
      UPDATE "Conversation" SET variables = '{}', "historyFrom" = coalesce(
        (SELECT id FROM "Turn" WHERE "messageId" = ${id}), (SELECT max(id) + 1 FROM "Turn" WHERE "conversationId" = ${conversation}), 0)
      WHERE id = ${conversation}`;
    if (!found) throw notHere('new');
    return say('This is a new conversation. I have put the earlier one out of mind.');
  },
});

export const mute = command({
  name: 'mute',
  summary: 'Answer only mentions in this conversation',
  access: 'member',
  input: z.object({ state: z.enum(['on', 'off']).describe('off lets me follow up again').default('on') }),
  async run({ state }, { core, place }) {
    if (!place.space) throw new UserError('I answer every direct message, so there is nothing to mute here.');
    const muted = state === 'on';
    const { count } = await core.database.prisma.conversation.updateMany({
      where: { id: place.conversation },
      data: { muted },
    });
    if (count === 0) throw notHere(muted ? 'mute' : 'unmute');
    return say(
      muted
        ? 'I will answer here only when I am mentioned. Mention me with `unmute` to undo that.'
        : 'I will follow up here again.',
    );
  },
});
