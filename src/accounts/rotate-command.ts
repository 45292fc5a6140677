import { z } from 'zod';
import { command } from '../commands/command.ts';
import { say } from '../commands/reply.ts';

export const rotateSecrets = command({
  name: 'secrets rotate',
  summary: 'Encrypt all secrets with a new key',
  access: 'admin',
  shellOnly: true,
  input: z.object({}),
  async run(_input, { core, person }) {
    // A variable, since an argument would stay in the shell's history and show in the list of processes.
    const newKey = process.env.ERRAND_NEW_SECRET_KEY?.trim();
    return say(await (await import('./rotate.ts')).rotateKey(core, person.id, newKey));
  },
});
