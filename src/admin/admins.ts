import { z } from 'zod';
import { accountsOf } from '../access/people.ts';
import { command } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import { UserError } from '../support/errors.ts';
import { named } from './changes/named.ts';
import { addAdmin, addToGroup, deleteGroup, removeAdmin, removeFromGroup } from './changes/people.ts';
import { itemsOf, personNamed } from './names.ts';
import { change } from './steps.ts';
import { code, codes } from './wording.ts';

const input = z.object({ person: z.string().describe('A mention, an id or me') });

const add = command({
  name: 'admin add',
  summary: 'Make someone an admin',
  access: 'admin',
  input,
  async run({ person: typed }, caller) {
    const person = personNamed(typed, caller);
    await change(caller, (document) => addAdmin(document, person));
    return say(`${code(person)} is an admin.`);
  },
});

const remove = command({
  name: 'admin remove',
  summary: "End someone's admin rights",
  access: 'admin',
  input,
  suggest: { person: async ({ settings }) => settings.admins },
  async run({ person: typed }, caller) {
    const person = personNamed(typed, caller);
    const evenTheLast = caller.person.id === caller.core.operator;
    await change(caller, (document) => removeAdmin(document, accountsOf(caller.settings, person), { evenTheLast }));
    return say(`${code(person)} is no longer an admin.`);
  },
});

const list = command({
  name: 'admin list',
  summary: 'List the admins',
  access: 'admin',
  input: z.object({}),
  run: async (_input, { settings }) => say(settings.admins.map(code).join('\n') || 'Errand has no admin yet.'),
});

const describeGroup = ([name, members]: [string, string[]]) =>
  `${code(`group:${name}`)} ${codes(members) || 'has nobody'}`;

const group = command({
  name: 'admin group',
  summary: 'List or change groups of people',
  details: 'Settings name a group as `group:NAME`. Adding someone to a new name creates the group.',
  access: 'admin',
  input: z.object({
    action: z.enum(['list', 'add', 'remove', 'delete']).describe('What to do').default('list'),
    group: z.string().describe('The group').optional(),
    people: z.string().describe('Mentions or ids').default(''),
  }),
  rest: 'people',
  suggest: { group: async ({ settings }) => Object.keys(settings.groups) },
  async run({ action, group: typed, people: listed }, caller) {
    const { core, settings } = caller;
    const name = typed?.replace(/^group:/, '');
    if (!name) {
      if (action !== 'list') throw new UserError(`Name the group: \`/errand admin group ${action} GROUP\`.`);
      const none = 'There are no groups. Start one with `/errand admin group add GROUP PEOPLE`.';
      return say(Object.entries(settings.groups).map(describeGroup).join('\n') || none);
    }
    const people = itemsOf(listed).map((person) => personNamed(person, caller));
    const needsPeople = action === 'add' || action === 'remove';
    if (needsPeople !== people.length > 0) {
      throw new UserError(`Write \`/errand admin group ${action} ${name}${needsPeople ? ' PEOPLE' : ''}\`.`);
    }
    if (action === 'delete') {
      await change(caller, (document) => deleteGroup(document, name));
      return say(`The group ${name} is deleted.`);
    }
    if (action === 'add') await change(caller, (document) => addToGroup(document, name, people));
    if (action === 'remove') {
      const accounts = people.flatMap((person) => accountsOf(settings, person));
      await change(caller, (document) => removeFromGroup(document, name, accounts));
    }
    return say(describeGroup([name, named('group', name, core.settings.known().groups)]));
  },
});

export const adminCommands = [add, remove, list, group];
