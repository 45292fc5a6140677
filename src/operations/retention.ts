import type { Core } from '../core.ts';
import { DAY_MS, keepDaysUntil } from '../reports/daily-totals.ts';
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
      const cutOff = new Date(Date.now() - days * DAY_MS);
      // Usage reports outlast the rows that they were summed from.
      if (deletion !== SETTLED_CARDS) await keepDaysUntil(database, cutOff);
      if ((await database.run(deletion, cutOff)).length < BATCH) return;
      await pause(BETWEEN_BATCHES_MS, signal);
    }
  }

  const lock = await session.tryLock('retention');
  if (!lock) return;
  try {
    // Brings what is known up to date.
    await settings.current();
    for (const deletion of OF_CONVERSATIONS)
      await inBatches(deletion, () => settings.known().retention.conversationDays);
    for (const deletion of OF_AUDIT) await inBatches(deletion, () => settings.known().retention.auditDays);
    await inBatches(SETTLED_CARDS, () => SETTLED_CARD_DAYS);
  } finally {
    await lock.unlock();
  }
}
