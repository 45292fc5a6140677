// A server with personal accounts may list different tools to each person. The catalogue holds them all, and each tool
// follows one lister, so that two people's listings cannot undo each other.
import { SHARED } from '../accounts/account.ts';
import type { Prisma, ToolDefinition, ToolServer } from '../store/generated/client.ts';

/** Who lists a server with personal accounts when no person does. */
export const ANONYMOUS = 'anonymous';

/** The tools of someone who has not used the server for this long pass to the next person who does. */
const LAPSE_MS = 7 * 24 * 3_600_000;

/** Those whose listings still arrive. */
export async function listersOf(
  accounts: Prisma.TransactionClient['account'],
  server: ToolServer,
): Promise<Set<string>> {
  const where = { serverId: server.id, listedAt: { gt: new Date(Date.now() - LAPSE_MS) } };
  const owners = (await accounts.findMany({ where, select: { owner: true } })).map(({ owner }) => owner);
  return new Set(server.problem === null ? [ANONYMOUS, ...owners] : owners);
}

/** Whether a listing may change a stored tool or, if it does not list it, withdraw it. */
export function speaksFor(lister: string, tool: ToolDefinition, listsIt: boolean, listers: Set<string>): boolean {
  if (lister === SHARED || lister === tool.listedBy) return true;
  if (lister === ANONYMOUS || !tool.listed) return listsIt;
  return !listers.has(tool.listedBy);
}
