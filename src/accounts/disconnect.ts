import type { Core } from '../core.ts';
import { statement } from '../store/database.ts';
import { abortable } from '../support/promises.ts';
import { serversIn } from '../tools/server.ts';
import type { Grant } from './account.ts';

/** Only the wait ends after this, so that a slow issuer holds nothing up. Its requests go on. */
const PATIENCE_MS = 2000;

type Deleted = { serverId: string; grant: string };

const DELETE = statement<Deleted>(
  'delete-accounts',
  'DELETE FROM "Account" WHERE owner = ANY($1) AND "serverId" = coalesce($2, "serverId") RETURNING "serverId", "grant"',
);

/** Deletes these owners' accounts, on one server or on all, and then has their tokens revoked. Counts both. */
export async function disconnect(core: Core, owners: string[], serverId?: string) {
  const deleted = await core.database.run(DELETE, owners, serverId);
  const patience = AbortSignal.timeout(PATIENCE_MS);
  const outcomes = await Promise.allSettled(deleted.map((account) => abortable(revokeAt(core, account), patience)));
  const revoked = outcomes.filter((outcome) => outcome.status === 'fulfilled' && outcome.value);
  return { deleted: deleted.length, revoked: revoked.length };
}

async function revokeAt({ vault, settings, outbound }: Core, account: Deleted): Promise<boolean> {
  const grant: Grant = JSON.parse(vault.open(account.grant));
  const named = serversIn(settings.known()).find(({ id }) => id === account.serverId);
  return named !== undefined && (await import('./revoke.ts')).revoke(outbound.guarded, named.server, grant);
}
