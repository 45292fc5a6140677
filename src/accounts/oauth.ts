// The OAuth exchanges, through the MCP SDK. They store nothing, so any process can take the next step.
import {
  auth,
  computeScopeUnion,
  exchangeAuthorization,
  extractWWWAuthenticateParams,
  isStrictScopeSuperset,
  type OAuthClientMetadata,
  type OAuthClientProvider,
  OAuthError,
  type OAuthTokens,
  refreshAuthorization,
  type StoredOAuthClientInformation,
} from '@modelcontextprotocol/client';
import type { ServerSettings } from '../settings/schema.ts';
import { UserError } from '../support/errors.ts';
import { credentialOf, type Redact, redactorFor } from '../tools/credential.ts';
import { failureText } from '../tools/result.ts';
import type { Authority, Grant } from './account.ts';

/** All that the callback needs. */
export type Pending = Pick<Grant, 'scope' | 'resourceMetadataUrl'> & {
  authority: Authority;
  codeVerifier: string;
  redirectUri: string;
};

export type Beginning = {
  state: string;
  /** The server's refusals, newest first. */
  challenges: string[];
  /** The grant that this one replaces, whose scopes are asked for again. */
  earlier?: Grant;
  identity: { metadata: OAuthClientMetadata; redirectUri: string; documentUrl?: string };
  /** The client that Errand already is to this issuer, if any. */
  knownClient(issuer: string): Promise<StoredOAuthClientInformation | undefined>;
};

const REQUEST_MS = 10_000;
/** The share of a token's life after which it is renewed. */
const RENEW_AFTER = 0.9;
/** The answers that say a grant is over. Any other failure may pass. */
const REJECTIONS = new Set(['invalid_grant', 'invalid_token', 'bad_refresh_token']);
/** These end a grant too, unless the client is in the settings, where an admin can mend it. */
const CLIENT_REJECTIONS = new Set(['invalid_client', 'unauthorized_client']);

export const timed =
  (send: typeof fetch): typeof fetch =>
  (url, init) =>
    send(url, { ...init, signal: AbortSignal.timeout(REQUEST_MS) });

const failure = (what: string, error: unknown, redact: Redact) =>
  new UserError(`${what} ${failureText(error, redact)}`);

const readChallenge = (challenge: string) =>
  extractWWWAuthenticateParams(new Response(null, { headers: { 'www-authenticate': challenge } }));

/** Asking again for what was asked already would go round in circles. */
export function asksForMore(challenge: string, grant: Grant): boolean {
  const { error, scope } = readChallenge(challenge);
  return error === 'insufficient_scope' && isStrictScopeSuperset(scope, grant.scope);
}

/** Discovers the issuer, becomes its client if need be, and gives the address to send the person to. */
export async function begin(send: typeof fetch, server: ServerSettings, beginning: Beginning) {
  const { state, earlier, identity } = beginning;
  const { redirectUri } = identity;
  const challenges = beginning.challenges.map(readChallenge);
  const configured = server.auth.type === 'oauth' ? server.auth.scopes?.join(' ') : undefined;
  const resourceMetadataUrl =
    challenges.find((each) => each.resourceMetadataUrl)?.resourceMetadataUrl?.href ?? earlier?.resourceMetadataUrl;
  const found: Partial<Authority> = {};
  let codeVerifier = '';
  let url = new URL(redirectUri);

  const provider: OAuthClientProvider = {
    redirectUrl: redirectUri,
    clientMetadata: identity.metadata,
    clientMetadataUrl: identity.documentUrl,
    state: () => state,
    saveDiscoveryState({ authorizationServerUrl, authorizationServerMetadata: metadata }) {
      if (metadata && !metadata.code_challenge_methods_supported) throw new Error('Its issuer does not offer PKCE.');
      Object.assign(found, { url: authorizationServerUrl, metadata });
    },
    saveResourceUrl: (resource) => void Object.assign(found, { resource }),
    async clientInformation(context) {
      found.client = await beginning.knownClient(context?.issuer ?? '');
      const { metadata } = found;
      const takesDocument = metadata?.client_id_metadata_document_supported && identity.documentUrl;
      if (found.client || !metadata || metadata.registration_endpoint || takesDocument) return found.client;
      throw new Error(
        `Its issuer does not register apps by itself. An admin must register one there, with the redirect address \`${redirectUri}\`, and set \`clientId\` and \`clientSecret\` in the server's auth setting.`,
      );
    },
    saveClientInformation: (client) => void Object.assign(found, { client }),
    tokens: () => undefined,
    saveTokens() {},
    saveCodeVerifier(verifier) {
      codeVerifier = verifier;
    },
    codeVerifier: () => codeVerifier,
    redirectToAuthorization(address) {
      if (![new URL(server.url).protocol, 'https:'].includes(address.protocol))
        throw new Error('Its sign-in page is not on HTTPS.');
      url = address;
    },
  };

  await auth(provider, {
    serverUrl: server.url,
    scope: computeScopeUnion(configured, earlier?.scope, ...challenges.map(({ scope }) => scope)),
    resourceMetadataUrl: resourceMetadataUrl ? new URL(resourceMetadataUrl) : undefined,
    fetchFn: timed(send),
  }).catch((error) => {
    throw failure('The sign-in could not start.', error, redactorFor(server));
  });
  const scope = url.searchParams.get('scope') ?? undefined;
  const pending: Pending = { authority: found as Authority, codeVerifier, redirectUri, scope, resourceMetadataUrl };
  return { url: url.href, pending };
}

/** Trades the code in a callback's query for a grant, at the issuer that the sign-in began with. */
export async function finish(send: typeof fetch, server: ServerSettings, pending: Pending, query: URLSearchParams) {
  const { authority, codeVerifier, redirectUri, scope, resourceMetadataUrl } = pending;
  const authorizationCode = query.get('code');
  // The issuer's own words are not repeated: anyone can write them into this address.
  if (!authorizationCode) throw new UserError('The sign-in was cancelled or refused.');
  const iss = query.get('iss') ?? undefined;
  const options = { ...requestTo(authority, send), authorizationCode, iss, codeVerifier, redirectUri };
  const tokens = await exchangeAuthorization(authority.url, options).catch((error) => {
    const redact = redactorFor(server, authorizationCode, codeVerifier, authority.client.client_secret);
    throw failure('The sign-in could not be finished.', error, redact);
  });
  return grantOf(tokens, authority, { scope, resourceMetadataUrl });
}

/** Undefined when the issuer says that the grant is over. */
export async function refresh(send: typeof fetch, server: ServerSettings, grant: Grant): Promise<Grant | undefined> {
  const { renewal, authority } = grant;
  if (!renewal || !authority) return grant;
  try {
    const tokens = await refreshAuthorization(authority.url, {
      ...requestTo({ ...authority, client: clientOf(server, authority) }, send),
      refreshToken: renewal.refreshToken,
    });
    return grantOf(tokens, authority, grant);
  } catch (error) {
    const code = error instanceof OAuthError ? error.code : '';
    const isClient = CLIENT_REJECTIONS.has(code);
    if (REJECTIONS.has(code) || (isClient && !configured(server, authority))) return undefined;
    const advice = isClient
      ? "The issuer refused Errand's client. An admin must check `clientId` and `clientSecret` in the server's auth setting."
      : 'The sign-in could not be renewed just now. Try again later.';
    throw failure(advice, error, credentialOf(server, grant).redact);
  }
}

/** The server's auth setting, if the client comes from there. */
const configured = ({ auth }: ServerSettings, { client }: Authority) =>
  auth.type === 'oauth' && auth.clientId === client.client_id ? auth : undefined;

/** The secret of a configured client may have been replaced since the sign-in. */
export function clientOf(server: ServerSettings, authority: Authority): Authority['client'] {
  const auth = configured(server, authority);
  return auth ? { ...authority.client, client_secret: auth.clientSecret } : authority.client;
}

const requestTo = ({ metadata, resource, client }: Authority, send: typeof fetch) => ({
  metadata,
  resource,
  clientInformation: client,
  fetchFn: timed(send),
});

function grantOf(
  tokens: OAuthTokens,
  authority: Authority,
  asked: Pick<Grant, 'scope' | 'resourceMetadataUrl'>,
): Grant {
  const { access_token: token, refresh_token: refreshToken, expires_in: seconds } = tokens;
  const dueAt = seconds ? Date.now() + seconds * 1000 * RENEW_AFTER : undefined;
  return {
    token,
    scope: computeScopeUnion(asked.scope, tokens.scope),
    resourceMetadataUrl: asked.resourceMetadataUrl,
    authority,
    renewal: refreshToken ? { refreshToken, dueAt } : undefined,
  };
}
