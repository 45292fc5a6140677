import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import type { Core } from '../core.ts';
import type { App } from '../http/app.ts';
import { readBody } from '../http/body.ts';
import { speech } from './adapter.ts';
import { addressReader } from './address.ts';
import { issuerMetadata, resourceMetadata } from './oauth/metadata.ts';
import { type Visit, visitOf } from './visit.ts';

export type Exchange = Context<{ Bindings: HttpBindings }>;
type Handler = (exchange: Exchange, visit: Visit) => Response | Promise<Response>;

const ENDPOINT = '/mcp/:slug';
const RESOURCE_METADATA = '/.well-known/oauth-protected-resource';

function lazily<Module>(load: () => Promise<Module>): () => Promise<Module> {
  let loading: Promise<Module> | undefined;
  return () => (loading ??= load());
}

const sdk = lazily(() => import('@modelcontextprotocol/server'));
const server = lazily(() => import('./server.ts'));
const oauth = lazily(() => import('./oauth/handlers.ts'));

const refuse = (exchange: Exchange, status: 400 | 401 | 403 | 404, message: string, code = -32000) =>
  exchange.json({ jsonrpc: '2.0', id: null, error: { code, message } }, status);

const notFound = (exchange: Exchange) => refuse(exchange, 404, 'No bot is open at this address.');

/** Each bot's endpoint, and beneath it the authorization server that issues tokens for that endpoint alone. */
export function mcpRoutes(app: App, core: Core): void {
  const addressOf = addressReader(core.env.ERRAND_TRUSTED_PROXIES);
  const ownHosts = [new URL(core.web.url).hostname, 'localhost', '127.0.0.1', '[::1]'];
  core.session.on('mcp-speech', (chat) => chat && speech.emit(chat));

  const visited = (handle: Handler) => async (exchange: Exchange) => {
    const { req, env } = exchange;
    const { validateHostHeader, validateOriginHeader } = await sdk();
    const checks = [
      validateHostHeader(req.header('host'), ownHosts),
      validateOriginHeader(req.header('origin'), ownHosts),
    ];
    for (const check of checks) {
      if (!check.ok) return refuse(exchange, 403, `${check.message}. Errand answers only at its ERRAND_PUBLIC_URL.`);
    }
    const bearer = /^Bearer +(\S+)$/i.exec(req.header('authorization') ?? '')?.[1];
    const visit = await visitOf(core, { slug: req.param('slug') ?? '', bearer, address: addressOf(env.incoming) });
    return visit ? handle(exchange, visit) : notFound(exchange);
  };
  const underKey = (handle: Handler) =>
    visited((exchange, visit) => (visit.bot.mcp.access === 'key' ? handle(exchange, visit) : notFound(exchange)));
  const signIn = (step: keyof Awaited<ReturnType<typeof oauth>>) =>
    underKey(async (exchange, visit) => (await oauth())[step](exchange, visit));

  app.all(ENDPOINT, visited(answer));
  app.get(
    RESOURCE_METADATA + ENDPOINT,
    underKey((exchange, visit) => exchange.json(resourceMetadata(visit))),
  );
  app.get(
    `/.well-known/oauth-authorization-server${ENDPOINT}`,
    underKey((exchange, visit) => exchange.json(issuerMetadata(visit))),
  );
  app.post(`${ENDPOINT}/register`, signIn('register'));
  app.get(`${ENDPOINT}/authorize`, signIn('authorize'));
  app.get(`${ENDPOINT}/authorize/:ticket`, signIn('awaitConfirmation'));
  app.post(`${ENDPOINT}/token`, signIn('token'));
}

async function answer(exchange: Exchange, { caller, ...visit }: Visit): Promise<Response> {
  const { req, env } = exchange;
  if (!caller) {
    const metadata = `resource_metadata="${visit.core.web.url}${RESOURCE_METADATA}${req.path}"`;
    exchange.header(
      'www-authenticate',
      `Bearer ${req.header('authorization') ? 'error="invalid_token", ' : ''}${metadata}`,
    );
    return refuse(exchange, 401, 'Send a key of this bot as a bearer token, or sign in.');
  }
  if (req.method !== 'POST') return exchange.body(null, 405, { allow: 'POST' });

  const body = await readBody(env.incoming);
  let message: unknown;
  try {
    message = JSON.parse(body);
  } catch {
    return refuse(exchange, 400, 'The body is not valid JSON.', -32700);
  }
  return (await server()).serve({ ...visit, caller }, req.raw, message);
}
