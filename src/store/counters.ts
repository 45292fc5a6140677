import { type Database, statement } from './database.ts';

const COUNT = statement<{ count: number; resetsAt: Date }>(
  'count',
  `INSERT INTO "Counter" AS counter VALUES ($1, 1, now() + $2 * interval '1 ms')
   ON CONFLICT (key) DO UPDATE SET
     count = CASE WHEN counter."resetsAt" <= now() THEN 1 ELSE counter.count + 1 END,
     "resetsAt" = CASE WHEN counter."resetsAt" <= now() THEN excluded."resetsAt" ELSE counter."resetsAt" END
   RETURNING count::int, "resetsAt"`,
);

/** Counts one more under `key`, in a window that opens with the first. The count holds across processes. */
export async function countOne(database: Database, key: string, windowMs: number) {
  const [counter] = await database.run(COUNT, key, windowMs);
  return counter as NonNullable<typeof counter>;
}
