import { batched } from '../support/batch.ts';
import { type Database, statement } from './database.ts';

export type Count = { count: number; resetsAt: Date };

/** Counts that hold across processes. Each starts again from zero at its `resetsAt`. */
export interface Counters {
  /** Adds `amount`, which may be zero or negative, and gives the total. `resetsAt` applies if this opens a new window. */
  add(key: string, amount: number, resetsAt: Date): Promise<Count>;
}

// Every turn adds to the same few rows, so the commit does not hold their locks through a disk flush. The turn's next
// write flushes it. The order of the keys keeps two processes from deadlocking.
const ADD = statement<Count & { key: string }>(
  'add-to-counters',
  `INSERT INTO "Counter" AS counter
   SELECT key, sum(amount), min(resets) FROM unnest($1::text[], $2::bigint[], $3::timestamptz[]) added (key, amount, resets),
     set_config('synchronous_commit', 'off', true)
   GROUP BY key ORDER BY key
   ON CONFLICT (key) DO UPDATE SET
     count = excluded.count + CASE WHEN counter."resetsAt" > now() THEN counter.count ELSE 0 END,
     "resetsAt" = CASE WHEN counter."resetsAt" > now() THEN counter."resetsAt" ELSE excluded."resetsAt" END
   RETURNING key, count::float8, "resetsAt"`,
);

export function createCounters(database: Database): Counters {
  const add = batched(async (additions: { key: string; amount: number; resetsAt: Date }[]) => {
    const columns = (['key', 'amount', 'resetsAt'] as const).map((column) => additions.map((one) => one[column]));
    const totals = new Map((await database.run(ADD, ...columns)).map((total) => [total.key, total]));
    // Each caller gets the total as it stood after its own addition.
    const counts = additions.toReversed().map(({ key, amount }) => {
      const total = totals.get(key) as Count;
      totals.set(key, { ...total, key, count: total.count - amount });
      return total;
    });
    return counts.reverse();
  });
  return { add: (key, amount, resetsAt) => add({ key, amount, resetsAt }) };
}
