import { z } from 'zod';
import { command } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import { UserError } from '../support/errors.ts';
import { counted } from '../support/text.ts';

const SETTING_OF = { conversations: 'conversationDays', audit: 'auditDays' } as const;

const kept = (days: number | undefined) => (days ? `for ${counted(days, 'day')}` : 'forever');

export const retentionCommand = command({
  name: 'limit retention',
  summary: 'Show or set how long data is kept',
  access: 'admin',
  input: z.object({
    of: z.enum(['conversations', 'audit']).describe('What is kept').optional(),
    days: z
      .string()
      .toLowerCase()
      .regex(/^([1-9]\d*|forever)$/, 'give a whole number of days, or forever')
      .describe('A number of days, or forever')
      .optional(),
  }),
  async run({ of, days }, { core, person }) {
    if (days) {
      if (!of) throw new UserError(`Say what to keep, like \`/errand limit retention conversations ${days}\`.`);
      await core.settings.change(person.id, (document) => {
        document.retention ??= {};
        if (days === 'forever') delete document.retention[SETTING_OF[of]];
        else document.retention[SETTING_OF[of]] = Number(days);
      });
    }
    const { conversationDays, auditDays } = core.settings.known().retention;
    const warning = Number(days) ? ' What is older is being deleted now.' : '';
    return say(`Conversations are kept ${kept(conversationDays)}, and the audit ${kept(auditDays)}.${warning}`);
  },
});
