import { z } from 'zod';
import { claimAdmin } from '../access/claim.ts';
import { command } from './command.ts';
import { say } from './reply.ts';

export const claim = command({
  name: 'claim',
  summary: 'Become the first admin',
  access: 'anyone',
  input: z.object({ code: z.string().describe('The code that Errand printed at start') }),
  rest: 'code',
  async run({ code }, { core, person }) {
    await claimAdmin(core, person.id, code);
    return say('You are now an Errand admin. To open a server or a group, use `/errand space add` inside it.');
  },
});
