import { createHash } from 'node:crypto';
import { z } from 'zod';
import { accountsOf, identityOf } from '../access/people.ts';
import type { PersonId, Place } from '../channel/message.ts';
import type { Core } from '../core.ts';
import { audit } from '../store/audit.ts';
import { clean } from '../store/clean.ts';
import { UserError } from '../support/errors.ts';
import { describeTiming, dueTimes, localTime, type Timing } from './timing.ts';

const MAX_PER_PERSON = 20;

/** Short enough for a card to show it whole. */
export const task = z.string().min(1).max(2000);

export type Draft = Timing & { owner: PersonId; bot: string; task: string; place: Place };

/** Stores a schedule, once for each `request`, and returns a sentence that says what was stored. */
export async function addSchedule(core: Core, request: string, draft: Draft): Promise<string> {
  const { owner, place, days, at, timeZone } = draft;
  const id = createHash('sha256').update(request).digest('hex').slice(0, 10);
  const settings = await core.settings.current();
  const { next } = await dueTimes(draft, new Date());
  // The message that asked for it is not what its runs answer.
  const { message: _asking, ...replyTo } = place.replyTo;
  const data = clean({ ...draft, id, place: { ...place, replyTo } });

  const { count } = await core.database.prisma.$transaction(async (transaction) => {
    await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`schedules:${identityOf(settings, owner)}`}))`;
    const where = { owner: { in: accountsOf(settings, owner) }, id: { not: id } };
    if ((await transaction.schedule.count({ where })) >= MAX_PER_PERSON) {
      throw new UserError(
        `A person can have ${MAX_PER_PERSON} schedules. Remove one with \`/errand schedule remove\`.`,
      );
    }
    return transaction.schedule.createMany({ data: { ...data, dueAt: next }, skipDuplicates: true });
  });
  if (count > 0) {
    const detail = { id, task: draft.task, days, at, timeZone, channel: place.channel };
    await audit(core.database, owner, 'added a schedule', detail);
  }
  return `Schedule \`${id}\` runs ${describeTiming(draft)}, first on ${localTime(next, timeZone)}.`;
}
