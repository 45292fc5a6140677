// Which of a conversation's turns the current one may know of.
import type { Call } from '../approvals/call.ts';
import { isRequester } from '../approvals/votes.ts';
import { type Turn, wordsOf } from '../conversation/turn.ts';
import type { Stretch } from './run.ts';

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

export const isOwnSecret = ({ settings, turn }: Stretch, earlier: Turn): boolean =>
  earlier.privacy === 'private' &&
  isRequester(settings, { requester: turn.message.sender.id }, earlier.message.sender.id);

/** The earlier turns as this one sees them: of a private answer nothing, and of a shared one only its words. */
export const visibleTurns = (stretch: Stretch): Turn[] =>
  earlierTurns(stretch).map((earlier) => {
    if (!earlier.privacy || (isOwnSecret(stretch, earlier) && stretch.turn.privacy)) return earlier;
    const text = (earlier.privacy === 'shared' && wordsOf(earlier.steps)) || '(This was answered in private.)';
    return { ...earlier, steps: [[{ type: 'text', text }]], calls: [] };
  });

export const visibleCalls = (stretch: Stretch): Call[] =>
  [...visibleTurns(stretch), stretch.turn].flatMap(({ calls }) => calls);
