import type { AuthorizationServerMetadata, OAuthClientInformationMixed } from '@modelcontextprotocol/client';
import type { PersonId } from '../channel/message.ts';
import type { ServerSettings } from '../settings/schema.ts';
import { type Database, statement } from '../store/database.ts';
import type { Vault } from '../store/vault.ts';

/** Who issues a server's tokens, as discovery found it, and who Errand is to them. */
export type Authority = {
  url: string;
  metadata?: AuthorizationServerMetadata;
  /** Exactly as the server published it. */
  resource?: string;
  client: OAuthClientInformationMixed;
};

/** A personal key has only the token. */
export type Grant = {
  token: string;
  /** All that was asked for or given. */
  scope?: string;
  /** Where the server said that it describes its sign-in. */
  resourceMetadataUrl?: string;
  authority?: Authority;
  renewal?: { refreshToken: string; dueAt?: number };
};

export type Account = { id: string; serverId: string; owner: string; grant: Grant; sealed: string };

/** The owner of an account that everyone uses. */
export const SHARED = 'shared';

export const isPersonal = ({ auth }: ServerSettings): boolean => auth.type !== 'none' && auth.account === 'personal';

/** Whether its credentials come from people, and not from the settings. */
export const hasAccounts = (server: ServerSettings): boolean => server.auth.type === 'oauth' || isPersonal(server);

export const ownerOf = (server: ServerSettings, person: PersonId): string => (isPersonal(server) ? person : SHARED);

const FIND = statement<{ id: string; grant: string }>(
  'find-account',
  'SELECT id, "grant" FROM "Account" WHERE "serverId" = $1 AND owner = $2',
);

export async function findAccount(
  { database, vault }: { database: Database; vault: Vault },
  serverId: string,
  owner: string,
): Promise<Account | undefined> {
  const [row] = await database.run(FIND, serverId, owner);
  return row && { id: row.id, serverId, owner, grant: JSON.parse(vault.open(row.grant)), sealed: row.grant };
}
