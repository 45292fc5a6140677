import type { Attendant } from '../src/conversation/attendant.ts';
import { claimableBy } from '../src/conversation/lease.ts';
import type { Core } from '../src/core.ts';
import { statement } from '../src/store/database.ts';
import { pause } from '../src/support/time.ts';

const SWEEP_EVERY_MS = 250;
const TIDY_EVERY_MS = 10 * 60_000;

const DUE = statement<{ id: string }>(
  'due-conversations',
  `SELECT id FROM "Conversation"
   WHERE "wakeAt" <= now() AND (platform = ANY($1) OR id = ANY($1)) AND id <> ALL($2) AND ${claimableBy('$3')}
   ORDER BY "wakeAt" LIMIT $4`,
);

const TIDY = statement(
  'tidy',
  `WITH notes AS (DELETE FROM "Note" WHERE "expiresAt" < now()), pauses AS (DELETE FROM "Pause" WHERE until < now())
   DELETE FROM "Counter" WHERE "resetsAt" < now()`,
);

type Options = {
  /** The platforms, or single conversations, that this process can serve. */
  within: string[];
  concurrency: number;
  signal: AbortSignal;
};

/** Finds the work that no job leads to: after a crash or a lost job, and when a retry or an expiry falls due. */
export async function sweep({ database, session, log }: Core, attendant: Attendant, options: Options): Promise<void> {
  let tidiedAt = Date.now();
  do {
    try {
      const busy = [...attendant.visiting.keys()];
      const room = Math.max(0, options.concurrency - busy.length);
      const due = await database.run(DUE, options.within, busy, session.presence().id, room);
      for (const { id } of due) void attendant.attend(id);
      if (Date.now() - tidiedAt > TIDY_EVERY_MS) {
        tidiedAt = Date.now();
        await database.run(TIDY);
      }
    } catch (error) {
      log.debug({ error }, 'A sweep failed');
    }
  } while (await pause(SWEEP_EVERY_MS, options.signal));
}
