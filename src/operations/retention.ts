import type { Core } from '../core.ts';
import { DAY_MS, keepFinishedDays } from '../reports/daily-totals.ts';
import type { Statement } from '../store/database.ts';
import { pause } from '../support/time.ts';
import { BATCH, OF_AUDIT, OF_CONVERSATIONS, SETTLED_CARDS } from './deletions.ts';

const TIDY_EVERY_MS = 10 * 60_000;
const LOOK_EVERY_MS = 1000;
const BETWEEN_BATCHES_MS = 20;
const SETTLED_CARD_DAYS = 1;

/** Deletes what is past its time: at start, now and then, and as soon as retention is changed. */
export async function keepTidy(core: Core, signal: AbortSignal): Promise<void> {
  let last = { at: 0, retention: '' };
  do {
    const retention = JSON.stringify(core.settings.known().retention);
    if (retention === last.retention && Date.now() - last.at < TIDY_EVERY_MS) continue;
    last = { at: Date.now(), retention };
    await tidy(core, signal).catch((error) => core.log.warn({ error }, 'Could not delete old data'));
  } while (await pause(LOOK_EVERY_MS, signal));
}

async function tidy({ database, session, settings }: Core, signal: AbortSignal): Promise<void> {
  /** The days are read for each batch, so that an admin who corrects a slip saves what is left. */
  async function inBatches(deletion: Statement<never>, daysKept: () => number | undefined) {
    for (let days = daysKept(); days && !signal.aborted; days = daysKept()) {
      if ((await database.run(deletion, new Date(Date.now() - days * DAY_MS))).length < BATCH) return;
      await pause(BETWEEN_BATCHES_MS, signal);
    }
  }

  const lock = await session.tryLock('retention');
  if (!lock) return;
  try {
    const { conversationDays, auditDays } = (await settings.current()).retention;
    // Usage reports outlast the rows that they were summed from.
    if (conversationDays || auditDays) await keepFinishedDays(database);
    for (const deletion of OF_CONVERSATIONS)
      await inBatches(deletion, () => settings.known().retention.conversationDays);
    for (const deletion of OF_AUDIT) await inBatches(deletion, () => settings.known().retention.auditDays);
    await inBatches(SETTLED_CARDS, () => SETTLED_CARD_DAYS);
  } finally {
    await lock.unlock();
  }
}
