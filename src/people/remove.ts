import { accountsOf } from '../access/people.ts';
import type { PersonId } from '../channel/message.ts';
import type { Core } from '../core.ts';
import { audit } from '../store/audit.ts';
import { UserError } from '../support/errors.ts';
import { endOpenWork } from './open-work.ts';
import { noteRemoval } from './removals.ts';
import { takeRights } from './rights.ts';

/** Without one, everyone is locked out of the chat commands. */
export function requireOtherAdmin({ admins = [] }: { admins?: PersonId[] }, accounts: PersonId[]): void {
  if (admins.every((admin) => accounts.includes(admin)))
    throw new UserError('That is the last admin. Add another one first.');
}

/** Ends all that a person holds in Errand, on every linked account, and returns the receipt. */
export async function removePerson(
  core: Core,
  person: PersonId,
  author: string,
  { keepAnAdmin = false } = {},
): Promise<string[]> {
  const accounts = accountsOf(await core.settings.current(), person);
  const receipt: string[] = [];
  await core.settings.change(author, (document) => {
    if (keepAnAdmin) requireOtherAdmin(document, accounts);
    receipt.push(...takeRights(document, accounts));
  });
  await noteRemoval(core, accounts);
  for (const feature of core.features) receipt.push(...((await feature.removePerson?.(core, accounts)) ?? []));
  // After the features, whose schedules and tokens could start another turn.
  receipt.push(...(await endOpenWork(core, accounts)));

  // Last, so that a removal that broke off finds every account again when it is repeated.
  if (accounts.length > 1) {
    await core.settings.change(author, ({ links = {} }) => {
      for (const account of accounts) delete links[account];
    });
    receipt.push(`Accounts unlinked: ${accounts.length}`);
  }
  await audit(core.database, author, 'removed a person', { accounts, receipt });
  return receipt;
}
