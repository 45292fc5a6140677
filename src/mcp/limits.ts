import { UserError } from '../support/errors.ts';
import type { Visit } from './visit.ts';

/** Counts one more of something at this endpoint, across processes, and refuses it past `allowed` in a minute. */
export async function countPerMinute({ core, endpoint }: Visit, what: string, whose: string, allowed: number) {
  const { count } = await core.counters.add(`mcp:${endpoint.id}:${what}:${whose}`, 1, new Date(Date.now() + 60_000));
  if (count > allowed) throw new UserError(`Too many ${what}; wait a minute and try again.`);
}
