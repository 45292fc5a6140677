import type { PersonId } from '../../channel/message.ts';
import { principalListsIn } from '../../settings/contradictions.ts';
import type { SettingsDocument } from '../../settings/schema.ts';
import { validateSettings } from '../../settings/validate.ts';
import { UserError } from '../../support/errors.ts';
import { checkName, named } from './named.ts';

export function addAdmin(document: SettingsDocument, person: PersonId): void {
  document.admins = [...new Set([...(document.admins ?? []), person])];
}

/** Takes all of one person's accounts, since any of them would keep the person an admin. */
export function removeAdmin(document: SettingsDocument, accounts: PersonId[], { evenTheLast = false } = {}): void {
  const { admins = [] } = document;
  document.admins = admins.filter((admin) => !accounts.includes(admin));
  if (document.admins.length === admins.length) throw new UserError(`\`${accounts[0]}\` is not an admin.`);
  if (document.admins.length === 0 && !evenTheLast) throw new UserError('That is the last admin. Add another first.');
}

/** Creates the group if need be. */
export function addToGroup(document: SettingsDocument, group: string, people: PersonId[]): void {
  const { groups = {} } = document;
  if (!Object.hasOwn(groups, group)) checkName('group', group, Object.keys(groups));
  document.groups = { ...groups, [group]: [...new Set([...(groups[group] ?? []), ...people])] };
}

export function removeFromGroup(document: SettingsDocument, group: string, people: PersonId[]): void {
  const members = named('group', group, document.groups);
  document.groups = { ...document.groups, [group]: members.filter((member) => !people.includes(member)) };
}

/** Refused while a setting names the group, since dropping it there would change who may do what. */
export function deleteGroup(document: SettingsDocument, group: string): void {
  named('group', group, document.groups);
  for (const [name, bot] of Object.entries(validateSettings(document).bots)) {
    const [path] = [...principalListsIn(bot)].find(([, list]) => list?.includes(`group:${group}`)) ?? [];
    if (path) throw new UserError(`The bot ${name} names this group in \`${path.join('.')}\`. Change that first.`);
  }
  delete document.groups?.[group];
}
