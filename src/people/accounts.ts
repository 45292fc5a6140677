// Edits of the `links` setting, in which each further account points straight at the one that stands for the person.
import { accountsOf } from '../access/people.ts';
import { type PersonId, platformOf } from '../channel/message.ts';
import type { Settings } from '../settings/schema.ts';
import { UserError } from '../support/errors.ts';

type Links = Settings['links'];

/** The first of them stands for the person. */
const linkedWith = (links: Links, account: PersonId) => accountsOf({ links } as Settings, account);

function relink(links: Links, [identity, ...others]: PersonId[]) {
  if (!identity) return;
  delete links[identity];
  for (const account of others) links[account] = identity;
}

/** Sign-ins and permissions are kept under the account that stands for a person, so one that already does goes on. */
export function joinAccounts(links: Links, first: PersonId, second: PersonId): void {
  const [ours, theirs] = [linkedWith(links, first), linkedWith(links, second)];
  if (first !== second && ours.includes(second)) throw new UserError('These accounts are already linked.');
  const doubled = ours.map(platformOf).find((platform) => theirs.map(platformOf).includes(platform));
  if (doubled) throw new UserError(`A person can link one account on each platform, and this makes two on ${doubled}.`);
  relink(links, theirs.length > ours.length ? [...theirs, ...ours] : [...ours, ...theirs]);
}

/** Returns the accounts that it was linked to, which stay linked to each other. */
export function detachAccount(links: Links, account: PersonId): PersonId[] {
  const others = linkedWith(links, account).filter((other) => other !== account);
  delete links[account];
  relink(links, others);
  return others;
}
