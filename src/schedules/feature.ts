import type { Feature } from '../feature.ts';
import { addWithTimeZone, scheduleCommands } from './commands.ts';
import { runSchedules } from './run.ts';
import { scheduleTools } from './tools.ts';

export const schedulesFeature: Feature = {
  commands: scheduleCommands,
  actions: { 'schedule-zone': addWithTimeZone },
  builtIns: scheduleTools,
  work: runSchedules,
  async removePerson({ database }, accounts) {
    const { count } = await database.prisma.schedule.deleteMany({ where: { owner: { in: accounts } } });
    return [`Schedules removed: ${count}`];
  },
};
