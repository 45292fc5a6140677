import { startTurn } from '../channel/inbox.ts';
import type { Place } from '../channel/message.ts';
import type { Core } from '../core.ts';
import { statement } from '../store/database.ts';
import type { Schedule } from '../store/generated/client.ts';
import { pause } from '../support/time.ts';
import { RUN_IS_OVER, reviewRuns, tellOwner } from './review.ts';
import { dueTimes, localTime } from './timing.ts';

const POLL_MS = 1000;
/** So that a platform that is down, or has asked for a pause, is not asked every second. */
const RETRY_MS = 15_000;
/** Working out the latest of a year's missed times takes some seconds. */
const TRANSACTION = { timeout: 60_000 };

const NEEDING_ATTENTION = statement<{ id: string }>(
  'schedules-needing-attention',
  `SELECT id FROM "Schedule" WHERE "dueAt" <= now() OR EXISTS (
     SELECT FROM "Turn" WHERE "messageId" = ANY("openRuns") AND ${RUN_IS_OVER}
   ) ORDER BY "dueAt"`,
);

export const placeOf = ({ place }: Schedule) => place as Place;

/** Starts the runs that are due and reports those that failed. Any number of workers may do this at once. */
export async function runSchedules(core: Core, signal: AbortSignal): Promise<void> {
  let waitMs: number;
  const report = (error: unknown) => {
    core.log.warn({ error }, 'Could not attend to a schedule');
    waitMs = RETRY_MS;
  };
  do {
    waitMs = POLL_MS;
    for (const { id } of (await core.database.run(NEEDING_ATTENTION).catch(report)) ?? []) {
      if (!signal.aborted) await attendTo(core, id).catch(report);
    }
  } while (await pause(waitMs, signal));
}

/** The row's lock keeps other workers away, and makes a pause or a removal wait for a run that is being started. */
const attendTo = (core: Core, id: string) =>
  core.database.prisma.$transaction(async (transaction) => {
    const [found] = await transaction.$queryRaw<(Schedule & { now: Date })[]>`
      SELECT *, now() FROM "Schedule" WHERE id = ${id} FOR UPDATE SKIP LOCKED`;
    if (!found) return;
    const reviewed = { ...found, ...(await reviewRuns(core, found)) };
    const { dueAt, openRuns, failures } = { ...reviewed, ...(await startIfDue(core, reviewed, found.now)) };
    await transaction.schedule.update({ where: { id }, data: { dueAt, openRuns, failures } });
  }, TRANSACTION);

/** Of the times that were missed, only the latest is run. A crash before the commit repeats an id that the inbox has. */
async function startIfDue(core: Core, schedule: Schedule, now: Date): Promise<Partial<Schedule>> {
  const { id, owner, bot, dueAt } = schedule;
  if (!dueAt || dueAt > now) return {};
  const obstacle = await obstacleTo(core, schedule);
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
