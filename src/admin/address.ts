import type { Core } from '../core.ts';
import { checkUrl, plainHost } from '../net/address.ts';
import { webAddress } from '../settings/values.ts';
import { messageOf, UserError } from '../support/errors.ts';

/** Refuses at once an address that could never be reached. It is not repeated, since it may hold a key. */
export function checkAddress({ env }: Core, url: string): void {
  const [issue] = webAddress.safeParse(url).error?.issues ?? [];
  if (issue) throw new UserError(`That address will not do: ${issue.message}.`);
  try {
    checkUrl(new URL(url), new Set(env.ERRAND_ALLOW_HOSTS.map(plainHost)));
  } catch (error) {
    throw new UserError(messageOf(error));
  }
}
