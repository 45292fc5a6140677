import { z } from 'zod';
import { accountsOf, isAdmin } from '../access/people.ts';
import { personNamed } from '../admin/names.ts';
import { botFor } from '../agent/bots.ts';
import type { Action, Caller } from '../commands/action.ts';
import { command, requireMember } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import { adapterFor } from '../core.ts';
import { audit } from '../store/audit.ts';
import type { Schedule } from '../store/generated/client.ts';
import { UserError } from '../support/errors.ts';
import { cut } from '../support/text.ts';
import { randomToken } from '../support/token.ts';
import { addSchedule, type Draft, task } from './add.ts';
import { placeOf } from './run.ts';
import { days, describeTiming, dueTimes, localTime, startsWithTiming, times, timeZone } from './timing.ts';

const MAX_LISTED = 25;
const DRAFT_LIFETIME_MS = 30 * 60_000;
const TIMING_IN_TASK =
  'it starts like part of the time. Write times like 09:00,21:00 and a zone like zone=Europe/Berlin, or start with another word';

/** The bot that would run this person's schedule here. */
async function schedulingBot(caller: Caller): Promise<string> {
  const { core, settings, person } = caller;
  if (person.id === core.operator) throw new UserError('A schedule posts in a chat, so add it from there.');
  const standing = await requireMember(caller);
  if (standing.circle !== 'team') throw new UserError('Schedules are not open to a community.');
  const { name, bot } = botFor(core, settings, standing);
  if (!bot.schedules) throw new UserError(`Schedules are switched off for the bot "${name}".`);
  return name;
}

const add = command({
  name: 'schedule add',
  summary: 'Have the bot do something here regularly',
  access: 'member',
  input: z.object({
    days: days.describe('daily, weekdays, mon,thu or 1st,last'),
    at: times.describe('09:00, several with commas, or hourly'),
    task: task.refine((text) => !startsWithTiming(text), TIMING_IN_TASK).describe('What to do'),
    zone: timeZone.describe('A time zone, like Europe/Berlin').optional(),
  }),
  rest: 'task',
  async run({ zone, ...asked }, context) {
    const { core, person, place } = context;
    const draft = { ...asked, owner: person.id, bot: await schedulingBot(context), place };
    const known = zone ?? (await adapterFor(core, place.replyTo.platform).timeZoneOf?.(person.id));
    if (known) return say(await addSchedule(core, context.id, { ...draft, timeZone: known }));

    const token = randomToken();
    await core.notes.set(`schedule:${token}`, draft, DRAFT_LIFETIME_MS);
    const field = { type: 'text', name: 'zone', label: 'Time zone', hint: 'Such as Europe/Berlin' } as const;
    return { form: { action: `schedule-zone:${token}`, title: 'Your time zone', fields: [field] } };
  },
});

export const addWithTimeZone: Action = async (context, [token = '']) => {
  const { core, person, values } = context;
  const draft = await core.notes.get<Omit<Draft, 'timeZone'>>(`schedule:${token}`);
  if (draft?.owner !== person.id) throw new UserError('This form has expired. Use `/errand schedule add` again.');
  const bot = await schedulingBot({ ...context, place: draft.place });
  const { data: zone, error } = timeZone.safeParse(String(values?.zone).trim());
  if (error) throw new UserError(`Nothing was added: ${error.issues[0]?.message}.`);
  return say(await addSchedule(core, token, { ...draft, bot, timeZone: zone }));
};

/** An admin manages everyone's schedules, and anyone else their own. */
const managedBy = ({ core, settings, person }: Caller) =>
  isAdmin(core, settings, person.id) ? {} : { owner: { in: accountsOf(settings, person.id) } };

function describe(schedule: Schedule): string {
  const { id, owner, dueAt, timeZone } = schedule;
  const state = dueAt ? `Next on ${localTime(dueAt, timeZone)}` : 'Paused';
  const task = cut(schedule.task.replace(/[\s`]+/g, ' '), 120);
  return `\`${id}\` ${task}\n${describeTiming(schedule)} in \`${placeOf(schedule).channel}\`, as \`${owner}\`. ${state}.`;
}

const list = command({
  name: 'schedule list',
  summary: 'List your schedules, or all for an admin',
  access: 'anyone',
  input: z.object({ person: z.string().describe("Only this person's").optional() }),
  async run({ person }, context) {
    const owned = person ? { owner: { in: accountsOf(context.settings, personNamed(person, context)) } } : {};
    const found = await context.core.database.prisma.schedule.findMany({
      where: { AND: [managedBy(context), owned] },
      orderBy: { createdAt: 'desc' },
      take: MAX_LISTED + 1,
    });
    const entries = found.slice(0, MAX_LISTED).map(describe);
    if (found.length > MAX_LISTED) entries.push('There are more. Name a person to see theirs.');
    return say(entries.join('\n\n') || 'There are no schedules. Add one with `/errand schedule add`.');
  },
});

type Change = (schedule: Schedule, caller: Caller) => Promise<unknown>;

const changing = (verb: string, summary: string, change: Change) =>
  command({
    name: `schedule ${verb}`,
    summary,
    access: 'anyone',
    input: z.object({ id: z.string().describe('The id from schedule list') }),
    suggest: {
      id: async (caller) =>
        (await caller.core.database.prisma.schedule.findMany({ where: managedBy(caller) })).map(({ id }) => id),
    },
    async run({ id }, context) {
      const { database } = context.core;
      const schedule = await database.prisma.schedule.findFirst({ where: { id, ...managedBy(context) } });
      if (!schedule) throw new UserError(`You have no schedule "${id}". See \`/errand schedule list\`.`);
      await change(schedule, context);
      await audit(database, context.person.id, `${verb}d a schedule`, { id, owner: schedule.owner });
      return say(`Schedule \`${id}\` is ${verb}d.`);
    },
  });

const pause = changing('pause', 'Stop a schedule for now', ({ id }, { core }) =>
  core.database.prisma.schedule.updateMany({ where: { id }, data: { dueAt: null } }),
);

const resume = changing('resume', 'Start a paused schedule again', async (schedule, { core }) => {
  const data = { dueAt: (await dueTimes(schedule, new Date())).next, failures: 0 };
  await core.database.prisma.schedule.updateMany({ where: { id: schedule.id, dueAt: null }, data });
});

const remove = changing('remove', 'Delete a schedule', ({ id }, { core }) =>
  core.database.prisma.schedule.deleteMany({ where: { id } }),
);

export const scheduleCommands = [add, list, pause, resume, remove];
