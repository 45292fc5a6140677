import type { Notes } from '../store/notes.ts';
import { abortable } from '../support/promises.ts';
import { denialIn } from '../tools/connection.ts';
import { type Credential, credentialOf } from '../tools/credential.ts';
import type { NamedServer } from '../tools/server.ts';
import { type Need, SignInNeeded } from '../tools/tool.ts';
import { type Account, findAccount, hasAccounts, isPersonal } from './account.ts';
import { challengesOf } from './challenges.ts';
import { createRenew, type RenewParts } from './renew.ts';

export const CONNECT_VERB = 'connect';

/** `refused` is the account that did not do, so that a newer one is recognised. */
export type ConnectDetail = { server: string; serverId: string; owner: string; refused: string | null };

export class AccountNeeded extends SignInNeeded {
  readonly need: Need;

  constructor({ id, name, server }: NamedServer, owner: string, refused?: Account, lacksScope = false) {
    super(signInAdvice(name));
    const isKey = server.auth.type !== 'oauth';
    const wanted = isKey
      ? 'your own key'
      : isPersonal(server)
        ? 'you to sign in'
        : 'an admin to sign in to the shared account';
    const why = lacksScope ? 'needs more permissions, so it ' : refused ? 'refused the account, so it ' : '';
    this.need = {
      note: `${name} ${why}needs ${wanted}.`,
      label: isKey ? 'Add your key' : 'Sign in',
      verb: CONNECT_VERB,
      detail: { server: name, serverId: id, owner, refused: refused?.id ?? null } satisfies ConnectDetail,
    };
  }
}

export const signInAdvice = (name: string): string => `It needs a sign-in. Use \`/errand account connect ${name}\`.`;

export type Keyring = ReturnType<typeof createKeyring>;

/** Finds the credential for each request to a tool server, and keeps it fresh. */
export function createKeyring(parts: RenewParts & { notes: Notes }) {
  const renew = createRenew(parts);

  /** What a failure means for the account: a need, if a sign-in could mend it. */
  async function explain(error: unknown, named: NamedServer, owner: string, account?: Account) {
    const denial = denialIn(error);
    if (!denial) return error;
    const { status, challenge } = denial;
    const isOAuth = named.server.auth.type === 'oauth';
    if (challenge && isOAuth) await challengesOf(parts.notes, named.id, owner).add(challenge);
    if (status === 401 || !account) return new AccountNeeded(named, owner, account);
    const lacksScope = challenge && isOAuth && (await import('./oauth.ts')).asksForMore(challenge, account.grant);
    return lacksScope ? new AccountNeeded(named, owner, account, true) : error;
  }

  return {
    /** Throws `AccountNeeded` unless the owner has an account. */
    async require(named: NamedServer, owner: string): Promise<void> {
      if (!(await findAccount(parts, named.id, owner))) throw new AccountNeeded(named, owner);
    },

    /**
     * Runs a request with the owner's credential, and once more after a refresh if the server refuses that. With no
     * account, an OAuth server is asked anonymously, since its refusal says where to sign in. Throws `AccountNeeded`.
     */
    async use<T>(
      named: NamedServer,
      owner: string,
      signal: AbortSignal,
      request: (credential: Credential) => Promise<T>,
    ) {
      const { id, server } = named;
      if (!hasAccounts(server)) return request(credentialOf(server));
      let account = await findAccount(parts, id, owner);
      if (!account && server.auth.type !== 'oauth') throw new AccountNeeded(named, owner);
      const renewed = (stale: Account) => abortable(renew(named, stale), signal);
      const attempt = () => request(credentialOf(server, account?.grant));

      if (account && (account.grant.renewal?.dueAt ?? Number.POSITIVE_INFINITY) <= Date.now()) {
        const due = account;
        // The token may have a little time left, so an outage of its issuer need not fail the request.
        account = await renewed(due).catch(() => due);
        if (!account) throw new AccountNeeded(named, owner, due);
      }
      try {
        return await attempt().catch(async (error) => {
          const fresh = account && denialIn(error)?.status === 401 && (await renewed(account));
          if (!fresh || fresh.sealed === account?.sealed) throw error;
          account = fresh;
          return attempt();
        });
      } catch (error) {
        throw await explain(error, named, owner, account);
      }
    },
  };
}
