import { z } from 'zod';
import { command } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import { UserError } from '../support/errors.ts';

export const rotateSecrets = command({
  name: 'secrets rotate',
  summary: 'Encrypt all secrets with a new key',
  access: 'admin',
  input: z.object({}),
  async run(_input, { core, person }) {
    if (person.id !== core.operator) {
      throw new UserError('This works only in a shell on the machine that Errand runs on: `errand secrets rotate`.');
    }
    // A variable, since an argument would stay in the shell's history and show in the list of processes.
    const newKey = process.env.ERRAND_NEW_SECRET_KEY?.trim();
    return say(await (await import('./rotate.ts')).rotateKey(core, person.id, newKey));
  },
});
