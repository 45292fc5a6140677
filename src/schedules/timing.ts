// When a schedule runs, in words that read well on a card. They become cron expressions only to find the next time.
import { z } from 'zod';

const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const DAY_SETS = new Map([
  ['daily', [0, 1, 2, 3, 4, 5, 6]],
  ['weekdays', [1, 2, 3, 4, 5]],
  ['weekends', [0, 6]],
]);
const DAY_OF_MONTH = /^([1-9]|[12]\d|3[01])(st|nd|rd|th)?$/;
const TIME = /^([01]?\d|2[0-3])(?::([0-5]\d))?$/;
const MAX_RUNS_A_DAY = 24;

const itemsOf = (list: string) => [...new Set(list.toLowerCase().split(/\s*,\s*/))];

const isHourly = (at: string) => at.toLowerCase() === 'hourly';

function weekdaysIn(item: string): number[] {
  const day = WEEKDAYS.findIndex((name) => item.length >= 3 && `${name}s`.startsWith(item));
  return DAY_SETS.get(item) ?? (day < 0 ? [] : [day]);
}

const dayOfMonthIn = (item: string) => (item === 'last' ? 'L' : DAY_OF_MONTH.exec(item)?.[1]);

/** Abbreviations are refused, since IST or CST could be any of several. */
function isTimeZone(timeZone: string): boolean {
  try {
    return /^(UTC|[a-z]+\/\S+)$/i.test(timeZone) && Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

const list = z.string().max(200, { abort: true });

export const days = list.refine(
  (text) => itemsOf(text).every((item) => weekdaysIn(item).length > 0 || dayOfMonthIn(item)),
  'write daily, weekdays, weekends, days like Monday,Thursday or days of the month like 1st,15th,last',
);

export const times = list
  .refine(
    (text) => isHourly(text) || itemsOf(text).every((item) => TIME.test(item)),
    'write hourly, or times on the 24-hour clock like 09:00,17:30',
  )
  .refine((text) => itemsOf(text).length <= MAX_RUNS_A_DAY, `use at most ${MAX_RUNS_A_DAY} times a day`);

export const timeZone = z.string().refine(isTimeZone, 'write a time zone like Europe/Berlin or UTC');

/** How a line goes on whose timing has not ended where the command takes it to: `9:00 pm`, `9:00 and 17:00`, `9:00 UTC`. */
export const startsWithTiming = (text: string): boolean =>
  /^([ap]\.?m\b|o['’]?clock\b|in the (afternoon|evening)\b|at night\b|\d\d?:\d\d|(and|&|to|[-–—])\s*\d)/i.test(text) ||
  /^(GMT|[ECMP][SD]?T|[CEW]ES?T|[BIJ]ST|AE[SD]T)\b/.test(text) ||
  isTimeZone(/^[\w/]*/.exec(text)?.[0] ?? '');

export type Timing = { days: string; at: string; timeZone: string };

/** One for each time of day. */
function cronExpressions({ days, at }: Timing): string[] {
  const field = (values: (string | number)[]) => [...new Set(values)].join(',') || '*';
  const ofMonth = field(itemsOf(days).flatMap((item) => dayOfMonthIn(item) ?? []));
  const ofWeek = field(itemsOf(days).flatMap(weekdaysIn));
  return itemsOf(at).map((time) => {
    const [, hour = '*', minute = '0'] = TIME.exec(time) ?? [];
    return `${minute} ${hour} ${ofMonth} * ${ofWeek}`;
  });
}

/** The first due time after `now`, and the latest one up to then: `since` itself if none came in between. */
export async function dueTimes(timing: Timing, since: Date, now = since): Promise<{ latest: Date; next: Date }> {
  const { CronExpressionParser } = await import('cron-parser');
  let [latest, next] = [since.getTime(), Number.POSITIVE_INFINITY];
  for (const expression of cronExpressions(timing)) {
    const series = CronExpressionParser.parse(expression, { tz: timing.timeZone, currentDate: since });
    let time = series.next().getTime();
    for (; time <= now.getTime(); time = series.next().getTime()) latest = Math.max(latest, time);
    next = Math.min(next, time);
  }
  return { latest: new Date(latest), next: new Date(next) };
}

export const describeTiming = ({ days, at, timeZone }: Timing): string =>
  `${days}${isHourly(at) ? ',' : ' at'} ${at} (${timeZone})`;

/** `Mon, 4 Jan 2027, 09:00` */
export const localTime = (time: Date, timeZone: string): string =>
  time.toLocaleString('en-GB', {
    timeZone,
    weekday: 'short',
    day: 'numeric',
    month: 'short',
    year: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
  });
