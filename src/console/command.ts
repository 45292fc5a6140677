import { z } from 'zod';
import type { Person } from '../channel/message.ts';
import { command } from '../commands/command.ts';
import { singleUseLinks } from '../http/links.ts';

/** The operator is an admin by holding the database's keys, which only the process at their terminal knows. */
export type Viewer = Person & { isOperator: boolean };

export const signInLinks = singleUseLinks<Viewer>('console/sign-in');

export const consoleCommand = command({
  name: 'console',
  summary: 'Get a sign-in link to the web console',
  access: 'admin',
  input: z.object({}),
  run(_input, caller) {
    const viewer = { ...caller.person, isOperator: caller.person.id === caller.core.operator };
    return signInLinks.offer(caller, viewer, { text: 'Sign in to the console.', label: 'Open the console' });
  },
});
