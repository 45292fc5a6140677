import type { Vote } from '../approvals/call.ts';
import type { Place } from '../channel/message.ts';
import { type Request, type Step, type TurnContext, textOf } from '../conversation/turn.ts';
import { audit } from '../store/audit.ts';
import type { Database } from '../store/database.ts';
import type { AgentToolExecution, Turn } from '../store/generated/client.ts';
import type { CallStatus, TurnStatus } from '../store/generated/enums.ts';
import { UserError } from '../support/errors.ts';
import { cut } from '../support/text.ts';
import { isSecluded } from './conversations.ts';
import { describeDecision } from './decision.ts';
import { describePerson } from './format.ts';

const TURNS_PER_PAGE = 50;
const MAX_RESULT_CHARACTERS = 4000;
const HAND_OFF = 'errand/ask_bot';

export type TranscriptAction = {
  /** The tool that was called, or the hand-off that was made. */
  title: string;
  arguments: unknown;
  outcome: CallStatus;
  decision: string[];
  result: string | null;
};

/** A message, and all that a bot said and did about it. */
export type Exchange = {
  at: Date;
  /** The person, or the bot that handed the question over. */
  speaker: string;
  isHandOff: boolean;
  text: string;
  attachments: string[];
  status: TurnStatus;
  bot: string | null;
  parts: ({ markdown: string } | TranscriptAction)[];
  problem: string | null;
};

export type Transcript = {
  place: Place;
  isPrivate: boolean;
  exchanges: Exchange[];
  /** What to pass as `before` for the page of earlier messages, if there are any. */
  earlier?: number;
};

/** The latest page of a conversation. A private one is given only once its reader is on record. */
export async function openTranscript(
  database: Database,
  reader: string,
  conversation: string,
  before?: number,
): Promise<Transcript> {
  const found = await database.prisma.turn.findMany({
    where: { conversationId: conversation, id: { lt: before } },
    include: { calls: { orderBy: { position: 'asc' } } },
    orderBy: { id: 'desc' },
    take: TURNS_PER_PAGE + 1,
  });
  const turns = found.slice(0, TURNS_PER_PAGE).reverse();
  const [first] = turns;
  if (!first) throw new UserError('There is no such conversation. `/errand conversations` lists them.');

  const { place } = first.message as Request;
  const isPrivate = isSecluded(place) || turns.some(({ privacy }) => privacy !== null);
  if (isPrivate) await audit(database, reader, 'conversation.opened', { conversation });
  return {
    place,
    isPrivate,
    exchanges: turns.map((turn) => exchangeOf(turn, found)),
    earlier: found.length > turns.length ? Number(first.id) : undefined,
  };
}

function exchangeOf(turn: Turn & { calls: AgentToolExecution[] }, others: Turn[]): Exchange {
  const { sender, text, attachments = [], parent } = turn.message as Request;
  const person = describePerson(sender.id, (turn.context as TurnContext | null)?.senderName ?? sender.name);
  const parts = (turn.steps as unknown as Step[]).flatMap((step, index) => [
    ...(textOf(step).trim() ? [{ markdown: textOf(step) }] : []),
    ...turn.calls.filter((call) => call.step === index).map(actionOf),
  ]);
  return {
    at: turn.createdAt,
    speaker: parent ? `${others.find(({ id }) => Number(id) === parent)?.bot ?? 'A bot'}, for ${person}` : person,
    isHandOff: parent !== undefined,
    text,
    attachments: attachments.map(({ name }) => name),
    status: turn.status,
    bot: turn.bot,
    parts,
    problem: turn.problem,
  };
}

const msBetween = (from: Date | null, to: Date | null) => from && to && to.getTime() - from.getTime();

const actionOf = (call: AgentToolExecution): TranscriptAction => ({
  title: call.tool === HAND_OFF ? `Hand-off to ${(call.arguments as { bot?: string }).bot ?? 'a bot'}` : call.tool,
  arguments: call.arguments,
  outcome: call.status,
  decision: describeDecision({
    outcome: call.status,
    approvals: call.votes as Vote[],
    decidedBy: call.decidedBy,
    waitedMs: msBetween(call.createdAt, call.decidedAt),
    ranMs: msBetween(call.startedAt, call.finishedAt),
  }),
  result: call.result && cut(call.result, MAX_RESULT_CHARACTERS),
});
