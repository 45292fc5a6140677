import pLimit, { type LimitFunction } from 'p-limit';
import { abortable } from './promises.ts';

/** Runs up to `size` pieces of work at once for each owner, so that none can crowd out another. The rest wait, in order. */
export function createShares(size: number) {
  const shares = new Map<string, { limit: LimitFunction; count: number }>();
  return {
    /** How much of the owner's work is running or waiting. */
    countOf: (owner: string) => shares.get(owner)?.count ?? 0,

    /** Once `stop` aborts, the work waits no longer, since all that it then has to do is end. */
    async run<Result>(owner: string, stop: AbortSignal, work: () => Promise<Result>): Promise<Result> {
      const share = shares.get(owner) ?? { limit: pLimit(size), count: 0 };
      shares.set(owner, share);
      share.count += 1;
      let started: Promise<Result> | undefined;
      const start = () => (started ??= work());
      try {
        return await abortable(share.limit(start), stop).catch(start);
      } finally {
        if (--share.count === 0) shares.delete(owner);
      }
    },
  };
}
