import { type PersonId, platformOf } from '../channel/message.ts';
import type { Core } from '../core.ts';
import type { Settings } from '../settings/schema.ts';

/** The account that stands for all of a person's linked ones. */
export const identityOf = ({ links }: Settings, person: PersonId): PersonId => links[person] ?? person;

export function accountsOf(settings: Settings, person: PersonId): PersonId[] {
  const identity = identityOf(settings, person);
  return [identity, ...Object.keys(settings.links).filter((account) => settings.links[account] === identity)];
}

export const isAdmin = (core: Pick<Core, 'operator'>, settings: Settings, person: PersonId): boolean =>
  person === core.operator || accountsOf(settings, person).some((account) => settings.admins.includes(account));

const PLATFORM_GROUP = /^[a-z]+:(group|role):/;
const namedGroups = new WeakMap<Settings, string[]>();

/** Only the platform groups that some setting names are ever looked up. */
function platformGroupsIn(settings: Settings): string[] {
  const groups = namedGroups.get(settings) ?? [
    ...new Set(
      JSON.stringify(settings.bots)
        .split('"')
        .filter((text) => PLATFORM_GROUP.test(text)),
    ),
  ];
  namedGroups.set(settings, groups);
  return groups;
}

/** Every name that covers this person: their accounts, `admins`, and their groups in Errand and on the platforms. */
export async function principalsOf(core: Core, settings: Settings, person: PersonId): Promise<string[]> {
  const accounts = accountsOf(settings, person);
  const groups = Object.entries(settings.groups).filter(([, members]) => members.some((one) => accounts.includes(one)));
  const principals = [...accounts, ...groups.map(([name]) => `group:${name}`)];
  if (isAdmin(core, settings, person)) principals.push('admins');

  for (const account of accounts) {
    const onPlatform = (id: string) => platformOf(id) === platformOf(account);
    const candidates = platformGroupsIn(settings).filter(onPlatform);
    if (candidates.length === 0) continue;
    const spaces = [...settings.spaces, ...settings.communities].filter(onPlatform);
    principals.push(...((await core.adapters.get(platformOf(account))?.groupsOf?.(account, candidates, spaces)) ?? []));
  }
  return principals;
}

/** The people that these names stand for, as far as Errand itself can list them. */
export const peopleIn = ({ admins, groups }: Settings, principals: string[]): PersonId[] => [
  ...new Set(
    principals.flatMap((principal) => {
      if (principal === 'admins') return admins;
      if (principal.startsWith('group:')) return groups[principal.slice('group:'.length)] ?? [];
      return PLATFORM_GROUP.test(principal) ? [] : [principal];
    }),
  ),
];
