import { expect, test } from 'vitest';
import { days, dueTimes, times, timeZone } from '../../src/schedules/timing.ts';

async function series(timing, from, count) {
  const found = [new Date(from)];
  while (found.length <= count) found.push((await dueTimes(timing, found.at(-1))).next);
  return found.slice(1).map((time) => time.toISOString().slice(5, 16));
}

test.each([
  ['keeps the local hour when the clocks change', 'Mondays', '9', '03-20', ['03-22T08:00', '03-29T07:00']],
  ['runs a skipped time an hour later', 'daily', '02:30', '03-27', ['03-27T01:30', '03-28T01:30', '03-29T00:30']],
  ['runs a repeated time once', 'daily', '02:30', '10-30', ['10-30T00:30', '10-31T00:30', '11-01T01:30']],
  ['runs hourly through the repeated hour', 'sun', 'hourly', '10-31', ['10-31T01:00', '10-31T02:00']],
  ['takes several times', 'weekdays, fri', '17:30, 9:00', '01-08', ['01-08T08:00', '01-08T16:30', '01-11T08:00']],
  ['knows the last of the month', '15th,last', '12:00', '02-01', ['02-15T11:00', '02-28T11:00', '03-15T11:00']],
  ['skips a month without the day', '31', '12:00', '02-01', ['03-31T10:00', '05-31T10:00']],
])('a schedule %s', async (_title, days, at, from, expected) => {
  const timing = { days, at, timeZone: 'Europe/Berlin' };
  expect(await series(timing, `2027-${from}T00:00Z`, expected.length)).toEqual(expected);
});

test('after downtime, the latest missed time is due and the next one lies ahead', async () => {
  const timing = { days: 'mon,thu', at: '09:00,18:00', timeZone: 'Asia/Tokyo' };
  expect(await dueTimes(timing, new Date('2027-01-04T00:00Z'), new Date('2027-01-21T03:00Z'))).toEqual({
    latest: new Date('2027-01-21T00:00Z'),
    next: new Date('2027-01-21T09:00Z'),
  });
});

test('unclear days, times and zones are refused, and so is more than 24 times a day', () => {
  const everyMinute = Array.from({ length: 25 }, (_, minute) => `9:${minute + 10}`).join();
  const accepted = (schema, texts) => texts.filter((text) => schema.safeParse(text).success);
  expect(accepted(days, ['', 't', 'mon,', '32', '0', '*', 'someday', 'Tue, 2nd'])).toEqual(['Tue, 2nd']);
  expect(accepted(times, ['24:00', '9:5', '9pm', '*/5', 'hourly,9', everyMinute, '0:05'])).toEqual(['0:05']);
  expect(accepted(timeZone, ['IST', '+02:00', 'Europe/Nowhere', 'Berlin', 'UTC'])).toEqual(['UTC']);
});
