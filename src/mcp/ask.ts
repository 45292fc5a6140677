import { z } from 'zod';
import { startTurn } from '../channel/inbox.ts';
import { statement } from '../store/database.ts';
import { UserError } from '../support/errors.ts';
import { hashOf, randomToken } from '../support/token.ts';
import { mcpPlace } from './adapter.ts';
import { countPerMinute } from './limits.ts';
import { awaitOutcome, STATUSES } from './outcome.ts';
import { sourceSchema } from './search.ts';
import { type AdmittedVisit, requireAudience } from './visit.ts';

export const askInput = z.object({
  question: z
    .string()
    .describe('What to ask or have done. Leave it out to fetch the outcome of the last one.')
    .optional(),
  conversationId: z.string().describe('From an earlier result, to follow up or to fetch its outcome.').optional(),
});

export const askOutput = z.object({
  status: z.enum(STATUSES).describe('While it is running or waiting, ask again with only the conversationId.'),
  answer: z.string(),
  sources: z.array(sourceSchema),
  conversationId: z.string(),
});

export type Asked = z.output<typeof askOutput>;

const EXISTS = statement('mcp-conversation-exists', 'SELECT FROM "Turn" WHERE "conversationId" = $1 LIMIT 1');

/** Puts a question through the same inbox as chat, or with only a `conversationId` reads how the last one ended. */
export async function ask(visit: AdmittedVisit, input: z.output<typeof askInput>, signal: AbortSignal): Promise<Asked> {
  const { core, endpoint, botName, bot, caller } = visit;
  const until = Date.now() + bot.mcp.wait;
  const question = input.question?.trim();
  if (!question && !input.conversationId) throw new UserError('Give a question, a conversationId, or both.');

  // The same id leads anyone else, and any other bot, to a conversation that does not exist.
  const conversationId = input.conversationId || randomToken();
  const chat = hashOf(JSON.stringify([endpoint.id, caller.owner, conversationId]));
  const place = mcpPlace(botName, chat);
  const { conversation } = place;
  if (input.conversationId && (await core.database.run(EXISTS, conversation)).length === 0) {
    throw new UserError('You have no conversation with that conversationId. Leave it out to start a new one.');
  }

  async function start(text: string) {
    // One after the other, so that a caller who is over their own limit uses up none of the bot's.
    await countPerMinute(visit, 'questions', caller.countedAs, bot.limits.asksPerMinute);
    await countPerMinute(visit, 'questions for this bot', 'everyone', bot.limits.botAsksPerMinute);
    const id = `mcp:${randomToken()}`;
    await startTurn(core, { id, sender: caller.person, place, text, addressedTo: 'bot', bot: botName });
    return id;
  }

  if (!question) await requireAudience(visit, caller.person);
  const watch = { conversation, chat, until, signal, start: question ? () => start(question) : undefined };
  const { status, answer, cited } = await awaitOutcome(core, watch);
  const sources = bot.includeSources ? cited.map((passage) => sourceSchema.parse(passage)) : [];
  return { status, answer, sources, conversationId };
}

const FETCH = 'Call ask again with only the conversationId to get the outcome; do not repeat the question.';
const NOTICES: Partial<Record<Asked['status'], string>> = {
  running: `This is still running. ${FETCH}`,
  waiting: `This is waiting for a person to respond to a card in their chat. Tell the user so. ${FETCH}`,
};

/** For assistants that show their model only a result's text. */
export const askedToText = ({ status, answer, conversationId }: Asked): string =>
  [answer, NOTICES[status], `conversationId: ${conversationId}`].filter(Boolean).join('\n\n');
