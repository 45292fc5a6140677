import { endOfDay } from '../limits/periods.ts';
import type { Conditions } from '../settings/rules.ts';
import { UserError } from '../support/errors.ts';
import { utcMinute } from '../support/time.ts';
import { describeConditions, parseConditions } from './conditions.ts';

export type Terms = { bounds: Conditions; perDay: number | null; endsAt: Date };

export const TERMS_EXAMPLE = 'amount<=50, 10 a day, until Friday';
const DAY_MS = 86_400_000;
const MAX_DAYS = 366;
const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const PER_DAY = /(?:^|[\s,]+)(\d{1,6})\s+(?:times\s+|calls\s+)?(?:a|per)\s+day\b/i;
const UNTIL = /(?:^|[\s,]+)until\s+([\w-]+)/i;

/** Reads a standing permission's terms from one line, which every platform can ask for natively. */
export function parseTerms(text: string, now = new Date()): Terms {
  const until = UNTIL.exec(text)?.[1]?.toLowerCase();
  if (!until) throw new UserError(`Say when it ends, like \`${TERMS_EXAMPLE}\`.`);
  const endsAt = endOfDay(dayNamed(until, now));
  if (!(endsAt > now && endsAt.getTime() <= now.getTime() + MAX_DAYS * DAY_MS)) {
    throw new UserError('End it within a year, with today, tomorrow, a weekday or a date like 2027-03-31.');
  }
  const perDay = PER_DAY.exec(text)?.[1];
  const bounds = parseConditions(
    text
      .replace(UNTIL, '')
      .replace(PER_DAY, '')
      .replace(/^[\s,]+|[\s,.]+$/g, ''),
  );
  return { bounds, perDay: perDay ? Number(perDay) : null, endsAt };
}

function dayNamed(word: string, now: Date): Date {
  const weekday = WEEKDAYS.findIndex((name) => word.length >= 3 && name.startsWith(word));
  const days = weekday < 0 ? ['today', 'tomorrow'].indexOf(word) : (weekday - now.getUTCDay() + 7) % 7;
  if (days >= 0) return new Date(now.getTime() + days * DAY_MS);
  return new Date(/^\d{4}-\d\d-\d\d$/.test(word) ? word : Number.NaN);
}

export const describeTerms = ({ bounds, perDay, endsAt }: Terms): string =>
  [describeConditions(bounds) || 'any arguments', perDay !== null && `${perDay} a day`, `until ${utcMinute(endsAt)}`]
    .filter(Boolean)
    .join(', ');
