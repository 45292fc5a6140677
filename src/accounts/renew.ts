import { audit } from '../store/audit.ts';
import type { Database } from '../store/database.ts';
import { exclusively } from '../store/exclusively.ts';
import type { Session } from '../store/session.ts';
import type { Vault } from '../store/vault.ts';
import { UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { backOffMs, pause } from '../support/time.ts';
import type { NamedServer } from '../tools/server.ts';
import { type Account, findAccount, type Grant } from './account.ts';

export type RenewParts = { database: Database; vault: Vault; session: Session; log: Log; fetch: typeof fetch };

const LOCK_WAIT_MS = 30_000;
/** About twenty seconds, for a database that is restarting. */
const TRIES_TO_STORE = 10;

/**
 * A refresh token may work only once, so an account is refreshed by one process at a time, and by one caller in it.
 * The function gives the account as it then is, or undefined if it is gone. It throws when the issuer has an outage.
 */
export function createRenew(parts: RenewParts) {
  const { database, vault } = parts;
  const underWay = new Map<string, Promise<Account | undefined>>();

  /** The old refresh token may be spent, so this grant is the only one that works. */
  async function store(where: { id: string; grant: string }, grant: Grant) {
    const data = { grant: vault.seal(JSON.stringify(grant)) };
    for (let tries = 1; ; tries++) {
      try {
        return await database.prisma.account.updateMany({ where, data });
      } catch (error) {
        if (tries === TRIES_TO_STORE) throw error;
        await pause(backOffMs(tries, 100, 4000));
      }
    }
  }

  async function refreshUnlessDone({ name, server }: NamedServer, { serverId, owner, sealed }: Account) {
    const account = await findAccount(parts, serverId, owner);
    if (account?.sealed !== sealed) return;
    const grant = await (await import('./oauth.ts')).refresh(parts.fetch, server, account.grant);
    // Someone may have signed in again or disconnected meanwhile, and that stands.
    const where = { id: account.id, grant: sealed };
    if (grant) {
      const isOver = (await store(where, grant)).count === 0 && !(await findAccount(parts, serverId, owner));
      // The disconnection revoked only the tokens that these replace.
      if (isOver) await (await import('./revoke.ts')).revoke(parts.fetch, server, grant).catch(() => false);
    } else if ((await database.prisma.account.deleteMany({ where })).count > 0) {
      await audit(database, 'errand', 'lost an account', { server: name, owner });
    }
  }

  async function renew(named: NamedServer, stale: Account) {
    if (stale.grant.renewal) {
      const patience = AbortSignal.timeout(LOCK_WAIT_MS);
      await exclusively(parts, `account:${stale.id}`, patience, () => refreshUnlessDone(named, stale));
      if (patience.aborted) throw new UserError('The sign-in is still being renewed. Try again in a moment.');
    }
    return findAccount(parts, stale.serverId, stale.owner);
  }

  return (named: NamedServer, stale: Account): Promise<Account | undefined> => {
    const renewal = underWay.get(stale.id) ?? renew(named, stale).finally(() => underWay.delete(stale.id));
    underWay.set(stale.id, renewal);
    return renewal;
  };
}
