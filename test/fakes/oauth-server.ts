// A strict OAuth issuer on loopback, and a tool server that it protects.
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { startToolServer } from './tool-server.ts';

const sendJson = (response, status, body) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));

/**
 * The resource has no path, and only a 401 says where it is described. A tool's `scope` is what its calls need.
 * `toolsFor(user)` may give each user other tools. Whoever signs in names themselves in the `user` parameter.
 */
export async function startProtectedServer({
  tools,
  toolsFor,
  era = '2026',
  listsAnonymously = false,
  registers = true,
  isOpenId = false,
}) {
  const clients = new Map([['configured', { client_secret: 'configured-secret' }]]);
  const [codes, accessTokens, refreshTokens] = [new Map(), new Map(), new Map()];
  const issuer = {
    /** Every secret that it has handed out. */
    secrets: [],
    registrations: 0,
    refreshes: 0,
    /** Requests that the tool server turned away. */
    refusals: 0,
    expiresIn: 3600,
    /** False keeps a refresh token valid, and leaves it out of the response. */
    rotates: true,
    /** How many of the next token requests get a 503. */
    outages: 0,
    /** Awaited before each refresh is answered. */
    beforeRefresh() {},
    /** Awaited before each code is traded for tokens. */
    beforeExchange() {},
    /** Whose tokens still work, once for each token. */
    holders: () => [...accessTokens.values(), ...refreshTokens.values()].map(({ user }) => user),
    /** Awaited before each revocation. */
    beforeRevoke() {},
    /** False leaves the refresh token out of a sign-in. */
    renews: true,
    expireTokens: () => accessTokens.clear(),
    revokeAll: () => [accessTokens, refreshTokens].map((tokens) => tokens.clear()),
    forgetClients: () => clients.clear(),
  };

  function mint(store, value) {
    const secret = randomUUID();
    store.set(secret, value);
    issuer.secrets.push(secret);
    return secret;
  }

  function authorize(query, response) {
    const asked = Object.fromEntries(query);
    const client = clients.get(asked.client_id);
    const isRegistered = client && (client.redirect_uris?.includes(asked.redirect_uri) ?? true);
    if (!isRegistered || asked.code_challenge_method !== 'S256' || asked.resource !== resource) {
      return response.writeHead(400).end('Bad authorization request');
    }
    const back = new URLSearchParams({ code: mint(codes, asked), state: asked.state, iss: url });
    response.writeHead(302, { location: `${asked.redirect_uri}?${back}` }).end();
  }

  async function token(form, response) {
    const refuse = (error) => sendJson(response, 400, { error, error_description: `Not valid: ${form}` });
    if (issuer.outages > 0 && issuer.outages--) return response.writeHead(503).end(`Could not take ${form}`);
    const client = clients.get(form.get('client_id'));
    if (!client || client.client_secret !== form.get('client_secret')) return refuse('invalid_client');
    if (form.get('resource') !== resource) return refuse('invalid_target');

    const isRefresh = form.get('grant_type') === 'refresh_token';
    const [store, key] = isRefresh ? [refreshTokens, form.get('refresh_token')] : [codes, form.get('code')];
    const grant = store.get(key);
    const keeps = isRefresh && !issuer.rotates;
    if (!keeps) store.delete(key);
    if (isRefresh) await issuer.beforeRefresh(++issuer.refreshes);
    else await issuer.beforeExchange();
    const proof = createHash('sha256')
      .update(form.get('code_verifier') ?? '')
      .digest('base64url');
    const isProven = isRefresh || (proof === grant?.code_challenge && form.get('redirect_uri') === grant.redirect_uri);
    if (grant?.client_id !== form.get('client_id') || !isProven) return refuse('invalid_grant');
    sendJson(response, 200, {
      token_type: 'Bearer',
      access_token: mint(accessTokens, grant),
      expires_in: issuer.expiresIn,
      ...(!keeps && issuer.renews && { refresh_token: mint(refreshTokens, grant) }),
    });
  }

  /** Takes the client's secret only by HTTP Basic, unlike the token endpoint. */
  async function revoke(form, { authorization = '' }, response) {
    await issuer.beforeRevoke();
    const [id, secret] = atob(authorization.replace('Basic ', '')).split(':');
    if (!secret || clients.get(id)?.client_secret !== secret)
      return sendJson(response, 401, { error: 'invalid_client' });
    (form.get('token_type_hint') === 'refresh_token' ? refreshTokens : accessTokens).delete(form.get('token'));
    response.end();
  }

  const http = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, url);
    const body = await text(request);
    if (pathname === '/authorize') return authorize(searchParams, response);
    if (pathname === '/token') return token(new URLSearchParams(body), response);
    if (pathname === '/revoke') return revoke(new URLSearchParams(body), request.headers, response);
    if (pathname === '/register' && registers) {
      const client = {
        ...JSON.parse(body),
        client_id: `client-${++issuer.registrations}`,
        client_secret: mint(new Map()),
      };
      clients.set(client.client_id, client);
      return sendJson(response, 201, client);
    }
    const document = isOpenId ? 'openid-configuration' : 'oauth-authorization-server';
    if (pathname !== `/.well-known/${document}`) return response.writeHead(404).end();
    sendJson(response, 200, {
      issuer: url,
      authorization_endpoint: `${url}/authorize`,
      token_endpoint: `${url}/token`,
      ...(registers && { registration_endpoint: `${url}/register` }),
      revocation_endpoint: `${url}/revoke`,
      revocation_endpoint_auth_methods_supported: ['client_secret_basic'],
      ...(isOpenId && {
        jwks_uri: `${url}/keys`,
        subject_types_supported: ['public'],
        id_token_signing_alg_values_supported: ['RS256'],
      }),
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
      token_endpoint_auth_methods_supported: ['client_secret_post'],
      authorization_response_iss_parameter_supported: true,
    });
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${http.address().port}`;

  // The issuer that the tool server names, which a test may change.
  issuer.url = url;

  const grantOf = (headers) => accessTokens.get(headers.authorization?.replace('Bearer ', ''));

  function guard(request, response, body) {
    const grant = grantOf(request.headers);
    const deny = (status, detail) => {
      issuer.refusals++;
      const challenge = `Bearer resource_metadata="${resource}/about", ${detail}`;
      return response.writeHead(status, { 'www-authenticate': challenge }).end(`No: ${request.headers.authorization}`);
    };
    if (request.url === '/about') return sendJson(response, 200, { resource, authorization_servers: [issuer.url] });
    if (request.url.startsWith('/.well-known')) return response.writeHead(404).end();
    const isOpen = listsAnonymously && body?.method !== 'tools/call' && !request.headers.authorization;
    if (!grant && !isOpen) return deny(401, 'scope="read"');
    if (body?.method === 'tools/list' && toolsFor) {
      const result = {
        resultType: 'complete',
        ttlMs: 0,
        cacheScope: 'private',
        tools: toolsFor(grant?.user).map((tool) => ({ inputSchema: { type: 'object' }, ...tool })),
      };
      return sendJson(response, 200, { jsonrpc: '2.0', id: body.id, result });
    }
    const scope = body?.method === 'tools/call' && tools[body.params.name]?.scope;
    if (scope && (scope === 'never' || !grant.scope.split(' ').includes(scope))) {
      return deny(403, `error="insufficient_scope", scope="${scope}"`);
    }
  }

  const server = await startToolServer({ tools, era, guard });
  const resource = new URL(server.url).origin;
  tools.whoami ??= { run: (_args, { headers }) => `You are ${grantOf(headers).user}, by ${headers.authorization}.` };

  return {
    ...server,
    issuer,
    async close() {
      http.close().closeAllConnections();
      await server.close();
    },
  };
}

/** Signs in at the issuer's page, and gives the address that the browser is sent back to. */
export async function signInAt(authorizationUrl, user) {
  const response = await fetch(`${authorizationUrl}&user=${user}`, { redirect: 'manual' });
  if (response.status !== 302) throw new Error(await response.text());
  return response.headers.get('location');
}
