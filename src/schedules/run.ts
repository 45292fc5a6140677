import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import { startTurn } from '../channel/inbox.ts';
import type { Place } from '../channel/message.ts';
import { RateLimited } from '../channel/send-error.ts';
import type { Core } from '../core.ts';
import { statement } from '../store/database.ts';
import type { Schedule } from '../store/generated/client.ts';
import { createShares } from '../support/shares.ts';
import { pause } from '../support/time.ts';
import { RUN_IS_OVER, reviewRuns, tellOwner } from './review.ts';
import { dueTimes, localTime } from './timing.ts';

const POLL_MS = 1000;
/** So that a platform that is down is not asked every second. */
const RETRY_MS = 15_000;
/** Each may ask its platform a question, and many are due at nine o'clock. */
const AT_ONCE_PER_SPACE = 10;
/** Working out the latest of a year's missed times takes some seconds. */
const TRANSACTION = { timeout: 60_000 };

// Among equal times each worker has an order of its own, so that they seldom ask a platform the same question.
const NEEDING_ATTENTION = statement<{ id: string; space: string }>(
  'schedules-needing-attention',
  `SELECT id, coalesce(place->>'space', '') AS space FROM "Schedule" WHERE "dueAt" <= now() OR id IN (
     SELECT running.id FROM "Schedule" running JOIN "Turn" turn ON "messageId" = ANY("openRuns")
     WHERE "openRuns" <> '{}' AND ${RUN_IS_OVER}
   ) ORDER BY "dueAt", random()`,
);

const IF_DUE = statement<Schedule>('schedule-if-due', 'SELECT * FROM "Schedule" WHERE id = $1 AND "dueAt" <= now()');

export const placeOf = ({ place }: Schedule) => place as Place;

/** Starts the runs that are due and reports those that failed. Any number of workers may do this at once. */
export async function runSchedules(core: Core, signal: AbortSignal): Promise<void> {
  const report = (error: unknown) => void core.log.warn({ error }, 'Could not attend to a schedule');
  const inHand = new Map<string, Promise<unknown>>();
  const shares = createShares(AT_ONCE_PER_SPACE);
  // Each transaction needs a second connection, so several at once could take the pool and wait for each other.
  const oneAtATime = pLimit(1);
  // Every schedule in hand listens to it.
  setMaxListeners(0, signal);

  /** The platform is asked first, so that no lock is held and nothing is half done while it hangs or fails. */
  async function attendTo(id: string) {
    if (signal.aborted) return;
    const [schedule] = await core.database.run(IF_DUE, id);
    const due = schedule && { obstacle: await obstacleTo(core, schedule) };
    await oneAtATime(() => (signal.aborted ? undefined : advance(core, id, due)));
  }

  /** It keeps its place in the share meanwhile, so that the others do not run into the same limit. */
  async function waitOutLimit(error: unknown) {
    if (!(error instanceof RateLimited)) throw error;
    report(error);
    await pause(error.retryAfterMs, signal);
  }

  async function takeUp(id: string, space: string) {
    try {
      await shares.run(space, signal, () => attendTo(id).catch(waitOutLimit));
    } catch (error) {
      report(error);
      await pause(RETRY_MS, signal);
    }
    inHand.delete(id);
  }

  do {
    for (const { id, space } of (await core.database.run(NEEDING_ATTENTION).catch(report)) ?? []) {
      if (!inHand.has(id)) inHand.set(id, takeUp(id, space));
    }
  } while (await pause(POLL_MS, signal));
  await Promise.all(inHand.values());
}

type Due = { obstacle: string | undefined };

/** The row's lock keeps other workers away, and makes a pause or a removal wait for a run that is being started. */
const advance = (core: Core, id: string, due: Due | undefined) =>
  core.database.prisma.$transaction(async (transaction) => {
    const [found] = await transaction.$queryRaw<(Schedule & { now: Date })[]>`
      SELECT *, now() FROM "Schedule" WHERE id = ${id} FOR UPDATE SKIP LOCKED`;
    if (!found) return;
    const reviewed = { ...found, ...(await reviewRuns(core, found)) };
    const started = due && (await startIfDue(core, reviewed, found.now, due));
    const { dueAt, openRuns, failures } = { ...reviewed, ...started };
    await transaction.schedule.update({ where: { id }, data: { dueAt, openRuns, failures } });
  }, TRANSACTION);

/** Of the times that were missed, only the latest is run. A crash before the commit repeats an id that the inbox has. */
async function startIfDue(core: Core, schedule: Schedule, now: Date, { obstacle }: Due): Promise<Partial<Schedule>> {
  const { id, owner, bot, dueAt } = schedule;
  if (!dueAt || dueAt > now) return {};
  if (obstacle) {
    await tellOwner(core, schedule, `did not run and is now paused: ${obstacle}.`);
    return { dueAt: null };
  }

  const { latest, next } = await dueTimes(schedule, dueAt, now);
  const run = `schedule:${id}:${latest.toISOString()}`;
  const place = placeOf(schedule);
  await startTurn(core, {
    id: run,
    sender: { id: owner },
    // In a shared place a run has a conversation to itself, so that what others wrote there cannot steer it.
    // Its id starts like those of the channel's other conversations, so that it follows a group that is moved.
    place: place.space ? { ...place, conversation: `${place.channel}:${run}` } : place,
    text: `My scheduled task is due (${localTime(latest, schedule.timeZone)}). Do it now:\n${schedule.task}`,
    addressedTo: 'bot',
    bot,
    unattended: true,
  });
  return { dueAt: next, openRuns: [...schedule.openRuns, run] };
}

/** Why it may not run, where a turn would not notice. */
async function obstacleTo({ settings, adapters }: Core, schedule: Schedule): Promise<string | undefined> {
  const { owner, bot } = schedule;
  if ((await settings.current()).bots[bot]?.schedules === false)
    return `schedules are switched off for the bot "${bot}"`;
  const place = placeOf(schedule);
  const hasLeft = place.space && (await adapters.get(place.replyTo.platform)?.isShutOut?.(owner, place));
  return hasLeft ? `you are no longer in the private channel \`${place.channel}\`` : undefined;
}
