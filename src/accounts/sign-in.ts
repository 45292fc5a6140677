import type { Core } from '../core.ts';
import { UserError } from '../support/errors.ts';
import { digest } from '../tools/definition.ts';
import type { NamedServer } from '../tools/server.ts';
import { type Authority, findAccount, type Grant } from './account.ts';
import { challengesOf } from './challenges.ts';
import type { Pending } from './oauth.ts';

export const CALLBACK_PATH = '/account/callback';
export const CLIENT_DOCUMENT_PATH = '/client-metadata.json';

/** Who Errand says it is, when it registers with an issuer and in its client metadata document. */
export function identityAt({ url, isPublic }: Core['web']) {
  const redirectUri = url + CALLBACK_PATH;
  const metadata = {
    client_name: 'Errand',
    redirect_uris: [redirectUri],
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
  };
  const documentUrl = isPublic && url.startsWith('https:') ? url + CLIENT_DOCUMENT_PATH : undefined;
  return { metadata, redirectUri, documentUrl };
}

const clientNote = ({ web }: Core, { id, server: { auth } }: NamedServer) =>
  `oauth-client:${digest(id, (auth.type === 'oauth' && auth.clientId) || web.url)}`;

type Client = Authority['client'] & { issuer?: string };

async function knownClient(core: Core, named: NamedServer, issuer: string): Promise<Client | undefined> {
  const { auth } = named.server;
  const note = clientNote(core, named);
  if (auth.type !== 'oauth' || !auth.clientId) {
    // Only a sign-in that works puts it back, so a client that the issuer has forgotten spoils one try and no more.
    const registered = await core.notes.take<Client>(note);
    return registered?.issuer === issuer ? registered : undefined;
  }
  const used = await core.notes.get<Client>(note);
  if (used && used.issuer !== issuer) {
    throw new UserError(
      `Its \`clientId\` belongs to ${used.issuer}, and it now names another issuer. Set a client of that one.`,
    );
  }
  return { client_id: auth.clientId, client_secret: auth.clientSecret, issuer };
}

/** Gives the address of the issuer's sign-in page, and what `finishSignIn` will need. Throws a `UserError`. */
export async function beginSignIn(core: Core, named: NamedServer, owner: string, state: string) {
  const known = await challengesOf(core.notes, named.id, owner).read();
  const challenges = known.length > 0 ? known : await core.toolbox.challengesOf(named.server);
  return (await import('./oauth.ts')).begin(core.outbound.guarded, named.server, {
    state,
    challenges,
    earlier: (await findAccount(core, named.id, owner))?.grant,
    identity: identityAt(core.web),
    knownClient: (issuer) => knownClient(core, named, issuer),
  });
}

export async function finishSignIn(
  core: Core,
  named: NamedServer,
  pending: Pending,
  query: URLSearchParams,
): Promise<Grant> {
  const grant = await (await import('./oauth.ts')).finish(core.outbound.guarded, named.server, pending, query);
  await core.notes.set(clientNote(core, named), pending.authority.client);
  return grant;
}
