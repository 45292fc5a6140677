// Which of a conversation's turns the current one may know of.
import type { Call } from '../approvals/call.ts';
import { isOpenTo } from '../approvals/policy.ts';
import { isRequester } from '../approvals/votes.ts';
import { type Turn, wordsOf } from '../conversation/turn.ts';
import type { Run, Stretch } from './run.ts';

const FOLLOW_UP_MS = 10 * 60_000;

/** The turns that handed this one its question, nearest first. */
export function ancestorsOf({ lease, turn }: Pick<Stretch, 'lease' | 'turn'>): Turn[] {
  const parent = lease.turns.find(({ id }) => id === turn.message.parent);
  return parent ? [parent, ...ancestorsOf({ lease, turn: parent })] : [];
}

/** The id of the message that a call's hand-off is stored under, which makes it safe to repeat. */
export const handOffId = (callId: string): string => `errand:hand-off:${callId}`;

export const childOf = ({ lease }: Pick<Stretch, 'lease'>, { id }: Pick<Call, 'id'>): Turn | undefined =>
  lease.turns.find(({ message }) => message.id === handOffId(id));

/** What people said before this turn, and what they were told. A delegate also gets the question that led to it. */
export function earlierTurns(stretch: Stretch): Turn[] {
  const { lease, turn } = stretch;
  const root = ancestorsOf(stretch).at(-1);
  const before = lease.turns.filter(
    ({ id, status, message }) =>
      id >= lease.historyFrom && id < (root ?? turn).id && status !== 'skipped' && !message.parent,
  );
  return root ? [...before, { ...root, steps: [], calls: [] }] : before;
}

const isOwn = ({ settings, turn }: Stretch, earlier: Turn): boolean =>
  isRequester(settings, { requester: turn.message.sender.id }, earlier.message.sender.id);

/** A quick follow-up to a private answer has that answer in mind, and so is private too. A later message has not. */
export function followsPrivateAnswer(stretch: Stretch): boolean {
  const last = earlierTurns(stretch).findLast((earlier) => earlier.bot && isOwn(stretch, earlier));
  return last?.privacy === 'private' && Date.parse(stretch.turn.createdAt) - Date.parse(last.createdAt) < FOLLOW_UP_MS;
}

/** Whether this requester could have made each of the turn's calls themselves, here and now. */
function couldHaveCalled({ tools, standing, botName }: Run, { bot, calls }: Turn): boolean {
  return calls.every(({ tool: id, status }) => {
    const tool = tools.tools.find((known) => known.id === id);
    const isHarmless = status === 'refused' || id === 'errand/find_tools' || id === 'errand/withdraw_request';
    return isHarmless || (bot === botName && tool !== undefined && isOpenTo(tool, standing));
  });
}

/**
 * The earlier turns as this one sees them. Of a private answer it sees nothing. Of a shared one, and of someone else's
 * that used tools closed to this requester, it sees only the words that the place saw.
 */
export const visibleTurns = (run: Run): Turn[] =>
  earlierTurns(run).map((earlier) => {
    const own = isOwn(run, earlier);
    const isSecret = earlier.privacy === 'private';
    const inFull = earlier.privacy
      ? own && run.turn.privacy
      : (own && !run.standing.amongOutsiders) || couldHaveCalled(run, earlier);
    if (inFull) return earlier;
    const text = isSecret
      ? '(This was answered in private.)'
      : wordsOf(earlier.steps) || '(This is still being worked on.)';
    return { ...earlier, steps: [[{ type: 'text', text }]], calls: [] };
  });

export const visibleCalls = (run: Run): Call[] => [...visibleTurns(run), run.turn].flatMap(({ calls }) => calls);
