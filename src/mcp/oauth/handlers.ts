// The steps of a sign-in, in the order that an app takes them. The library checks each request and PKCE.

import OAuth2Server from '@node-oauth/oauth2-server';
import { html } from 'hono/html';
import { readBody } from '../../http/body.ts';
import { page } from '../../http/page.ts';
import { UserError } from '../../support/errors.ts';
import { hashOf } from '../../support/token.ts';
import { countPerMinute } from '../limits.ts';
import type { Exchange } from '../routes.ts';
import type { Visit } from '../visit.ts';
import { findClient, mayRedirect, redirectHostOf, registerClient } from './clients.ts';
import { GRANTS } from './metadata.ts';
import { type Authorization, findRequest, openRequest, REQUEST_MINUTES, takeRequest } from './requests.ts';
import { saveGrant, tokenModel } from './tokens.ts';

const SIGN_INS_PER_MINUTE = 30;
const ACCESS_LIFETIME_S = 3600;
const REFRESH_LIFETIME_S = 90 * 86_400;
const PAGE_REFRESH_S = 2;

const serverWith = (model: object) =>
  new OAuth2Server({
    model: model as OAuth2Server.ServerOptions['model'],
    requirePKCE: true,
    allowEmptyState: true,
    requireClientAuthentication: { authorization_code: false, refresh_token: false },
    accessTokenLifetime: ACCESS_LIFETIME_S,
    refreshTokenLifetime: REFRESH_LIFETIME_S,
  });

/** The app's own mistake. Anything else is thrown on. */
function asMistake(error: unknown): Error {
  const isMistake = error instanceof UserError || (error instanceof OAuth2Server.OAuthError && error.code < 500);
  if (!isMistake) throw error;
  return error;
}

/** RFC 8707. An app that names no resource gets this endpoint, the only one that its issuer has. */
function checkResource({ endpoint }: Visit, resource: string | undefined): void {
  if (!resource || resource === endpoint.url) return;
  throw new OAuth2Server.OAuthError("The resource is not this bot's URL.", { code: 400, name: 'invalid_target' });
}

/** A sign-in has the person's own rights, so whatever scopes an app asks for by habit are ignored. */
const unscoped = (parameters: object) => ({ ...parameters, scope: undefined });

export async function register(exchange: Exchange, { core }: Visit): Promise<Response> {
  try {
    const client = registerClient(core, await readBody(exchange.env.incoming));
    const terms = { token_endpoint_auth_method: 'none', grant_types: GRANTS, response_types: ['code'] };
    return exchange.json({ ...client, ...terms }, 201);
  } catch (error) {
    return exchange.json({ error: 'invalid_client_metadata', error_description: asMistake(error).message }, 400);
  }
}

/** A mistake is shown rather than redirected, since anyone can register any address. */
export async function authorize(exchange: Exchange, visit: Visit): Promise<Response> {
  try {
    await countPerMinute(visit, 'sign-ins', visit.address, SIGN_INS_PER_MINUTE);
    const ticket = await openRequest(visit.core, await readAuthorization(visit, exchange.req.query()));
    return exchange.redirect(`${visit.endpoint.url}/authorize/${ticket}`);
  } catch (error) {
    return page(exchange, 'This sign-in cannot start', html`<p>${asMistake(error).message}</p>`, 400);
  }
}

async function readAuthorization(visit: Visit, query: Record<string, string>): Promise<Authorization> {
  checkResource(visit, query.resource);
  const client = await findClient(visit.core, query.client_id ?? '');
  const model: Pick<
    OAuth2Server.AuthorizationCodeModel,
    'getClient' | 'validateRedirectUri' | 'saveAuthorizationCode'
  > = {
    getClient: async (id) => ({ id, grants: GRANTS, redirectUris: client.redirect_uris }),
    validateRedirectUri: async (uri) => mayRedirect(client, uri),
    saveAuthorizationCode: async (code, client, user) => ({ ...code, client, user }),
  };
  // Who is signing in is settled later, in chat, and the code is held back until then.
  const {
    authorizationCode,
    redirectUri,
    codeChallenge = '',
  } = await serverWith(model).authorize(
    new OAuth2Server.Request({ method: 'GET', headers: {}, query: unscoped(query) }),
    new OAuth2Server.Response(),
    { authenticateHandler: { handle: () => ({}) } },
  );
  return {
    resource: visit.endpoint.url,
    bot: visit.botName,
    clientId: hashOf(client.client_id),
    clientName: client.client_name,
    redirectUri,
    redirectHost: redirectHostOf(redirectUri),
    state: query.state,
    codeChallenge,
    authorizationCode,
    askedAt: Date.now(),
  };
}

/** Shows the short code and reloads itself, until the person has decided in chat. Then it returns to the app, once. */
export async function awaitConfirmation(exchange: Exchange, visit: Visit): Promise<Response> {
  const id = hashOf(exchange.req.param('ticket') ?? '');
  const request = await findRequest(visit.core, id);
  if (request?.resource !== visit.endpoint.url || (request.verdict && !(await takeRequest(visit.core, id)))) {
    return page(
      exchange,
      'This sign-in is over',
      html`<p>If the app is not connected, start again from there.</p>`,
      404,
    );
  }

  const { person, verdict, clientName, bot, shortCode } = request;
  if (!person || !verdict) {
    exchange.header('refresh', String(PAGE_REFRESH_S));
    const instructions = html`<p>To let ${clientName} ask ${bot} as you, send this to Errand in your chat, and confirm on the card that it shows.</p>
<pre><code>/errand mcp signin ${shortCode}</code></pre>
<p>The code works once, within ${REQUEST_MINUTES} minutes. Keep this page open: it goes on by itself.</p>`;
    return page(exchange, `Sign in to ${bot}`, instructions);
  }

  if (verdict === 'confirmed') await saveGrant(visit, { ...request, person });
  const result = verdict === 'confirmed' ? { code: request.authorizationCode } : { error: 'access_denied' };
  const back = new URL(request.redirectUri);
  for (const [name, value] of Object.entries({ ...result, state: request.state, iss: request.resource })) {
    if (value) back.searchParams.set(name, value);
  }
  exchange.header('cache-control', 'no-store');
  exchange.header('referrer-policy', 'no-referrer');
  return exchange.redirect(back.href);
}

export async function token(exchange: Exchange, visit: Visit): Promise<Response> {
  const body = Object.fromEntries(new URLSearchParams(await readBody(exchange.env.incoming)));
  const request = new OAuth2Server.Request({
    method: 'POST',
    headers: exchange.req.header(),
    query: {},
    body: unscoped(body),
  });
  const response = new OAuth2Server.Response();
  exchange.header('cache-control', 'no-store');
  try {
    checkResource(visit, body.resource);
    await serverWith(tokenModel(visit, body.code_verifier)).token(request, response);
    return exchange.json(response.body);
  } catch (error) {
    const { name, message } = asMistake(error);
    return exchange.json({ error: name, error_description: message }, 400);
  }
}
