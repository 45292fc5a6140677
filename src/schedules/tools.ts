// Scheduling takes two tools, so that every prompt carries only the one without arguments.
import { z } from 'zod';
import { builtIn } from '../agent/built-in.ts';
import type { Run } from '../agent/run.ts';
import type { Place } from '../channel/message.ts';
import { adapterFor } from '../core.ts';
import { UserError } from '../support/errors.ts';
import { addSchedule, task } from './add.ts';
import { days, times, timeZone } from './timing.ts';

/** The operator's terminal is gone by the time that a schedule is due. */
const isOn = ({ core, bot, standing, turn: { message } }: Run) =>
  bot.schedules &&
  standing.circle === 'team' &&
  !(message.place.remote || message.unattended || message.parent || message.sender.id === core.operator);

const plan = builtIn({
  name: 'plan_schedule',
  description: 'Call first when asked to do something regularly.',
  status: 'Looking up your time zone',
  input: z.object({}),
  isOn,
  async call(_input, { core, turn: { message } }) {
    const lookUp = adapterFor(core, message.place.replyTo.platform).timeZoneOf?.(message.sender.id);
    const zone = await lookUp?.catch(() => undefined);
    const advice = [
      'You can now call create_schedule.',
      zone
        ? `The person's time zone is ${zone}. Use it unless they named another.`
        : "The person's time zone is not known. Ask for it unless they have named it. Never guess it.",
      'They can list, pause and remove schedules with `/errand schedule`.',
    ];
    return { status: 'succeeded', text: advice.join(' ') };
  },
});

const create = builtIn({
  name: 'create_schedule',
  description: 'Has you do a task at set times, as this person, and post the answer in this chat.',
  status: 'Adding the schedule',
  input: z.strictObject({
    task: task.describe('What to do each time, complete in itself and without the timing'),
    days: days.describe('"daily", "weekdays", "weekends", "Monday, Thursday", or of the month: "1st, 15th, last"'),
    at: times.describe('"09:00", "09:00, 17:30" or "hourly"'),
    time_zone: timeZone.describe('Such as Europe/Berlin'),
  }),
  settings: { confirm: true, readOnly: false, community: false },
  isOn,
  isUseful: ({ lease }) => lease.turns.some(({ calls }) => calls.some(({ tool }) => tool === plan.id)),
  async call({ time_zone: timeZone, ...asked }, run, { id }) {
    try {
      const draft = {
        ...asked,
        timeZone,
        owner: run.turn.message.sender.id,
        bot: run.botName,
        place: await placeMeant(run),
      };
      return { status: 'succeeded', text: await addSchedule(run.core, id, draft) };
    } catch (error) {
      if (error instanceof UserError) return { status: 'failed', text: error.message };
      throw error;
    }
  },
});

/** Someone who speaks in the open channel means that channel by "here", not the thread in which the bot answers. */
async function placeMeant({ core, turn: { message } }: Run): Promise<Place> {
  const { place, inExistingThread, sender } = message;
  const channel = await adapterFor(core, place.replyTo.platform).channelAddress?.(place.channel);
  const spokeInChannel = inExistingThread === false && channel?.chat === place.replyTo.chat;
  return spokeInChannel ? { ...place, replyTo: { ...channel, person: sender.id } } : place;
}

export const scheduleTools = [plan, create];
