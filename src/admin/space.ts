import { z } from 'zod';
import { circleOf } from '../access/standing.ts';
import { platformOf } from '../channel/message.ts';
import { command } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import type { SettingsDocument } from '../settings/schema.ts';
import { UserError } from '../support/errors.ts';
import { spaceNamed } from './names.ts';
import { change } from './steps.ts';
import { code } from './wording.ts';

const space = z.string().describe('By default, this server or group').default('here');

const MEANING = {
  team: 'a team space: its members may use the tools and approve their own requests',
  community: 'a community: its members get only the tools opened to them, and an admin approves their requests',
};

function close(document: SettingsDocument, closed: string) {
  document.spaces &&= document.spaces.filter((open) => open !== closed);
  document.communities &&= document.communities.filter((open) => open !== closed);
}

const add = command({
  name: 'space add',
  summary: 'Open a server or group to Errand',
  access: 'admin',
  input: z.object({
    kind: z.enum(['community', 'team']).describe('Only a team may use every tool').default('community'),
    space,
  }),
  async run({ kind, space: named }, caller) {
    const opened = spaceNamed(named, caller);
    await change(caller, (document) => {
      close(document, opened);
      const list = kind === 'team' ? 'spaces' : 'communities';
      document[list] = [...(document[list] ?? []), opened];
    });
    return say(`${code(opened)} is open as ${MEANING[kind]}.`);
  },
});

const remove = command({
  name: 'space remove',
  summary: 'Close a server or group',
  access: 'admin',
  input: z.object({ space }),
  suggest: { space: async ({ settings }) => [...settings.spaces, ...settings.communities] },
  async run({ space: named }, caller) {
    const closed = spaceNamed(named, caller);
    // It is open without being listed, so taking it off the communities would make it a team space.
    if (caller.core.adapters.get(platformOf(closed))?.homeSpace === closed) {
      throw new UserError(
        `${code(closed)} is the app's own workspace, and cannot be closed. \`/errand space add community\` limits it.`,
      );
    }
    const changes = await change(caller, (document) => close(document, closed));
    if (changes.length === 0) throw new UserError(`${code(closed)} is not one of the spaces that were opened.`);
    return say(`${code(closed)} is closed.`);
  },
});

const list = command({
  name: 'space list',
  summary: 'List the open servers and groups',
  access: 'admin',
  input: z.object({}),
  async run(_input, { core, settings, person }) {
    const home = core.adapters.get(platformOf(person.id))?.homeSpace ?? [];
    const open = new Set([home, settings.spaces, settings.communities].flat());
    const lines = [...open].map((space) => `${code(space)} ${circleOf(core, settings, space)}`);
    return say(lines.join('\n') || 'No server or group has been opened. Use `/errand space add` inside one.');
  },
});

export const spaceCommands = [add, remove, list];
