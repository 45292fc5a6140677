import pLimit, { type LimitFunction } from 'p-limit';
import type { PersonId } from '../channel/message.ts';

/** More than anyone asks at once in earnest, and few enough that a flood leaves a worker time for other people. */
const TURNS_PER_PERSON = 50;

/** Runs each person's turns up to their share of this process. The rest wait, in order. */
export function createShares() {
  const shares = new Map<PersonId, { limit: LimitFunction; turns: number }>();
  return async <Result>(person: PersonId, work: () => Promise<Result>): Promise<Result> => {
    const share = shares.get(person) ?? { limit: pLimit(TURNS_PER_PERSON), turns: 0 };
    shares.set(person, share);
    share.turns += 1;
    try {
      return await share.limit(work);
    } finally {
      if (--share.turns === 0) shares.delete(person);
    }
  };
}
