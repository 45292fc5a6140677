import { accountsOf } from '../access/people.ts';
import type { PersonId } from '../channel/message.ts';
import type { Core } from '../core.ts';
import { audit } from '../store/audit.ts';

/** Ends all that a person holds in Errand, on every linked account, and returns the receipt. */
export async function removePerson(core: Core, person: PersonId, author: string): Promise<string[]> {
  const accounts = accountsOf(await core.settings.current(), person);
  const receipt: string[] = [];
  for (const feature of core.features) receipt.push(...((await feature.removePerson?.(core, accounts)) ?? []));
  await audit(core.database, author, 'removed a person', { accounts, receipt });
  return receipt;
}
