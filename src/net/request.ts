import { Readable } from 'node:stream';
import type { Outgoing } from './exchange.ts';
import { Blocked } from './failure.ts';

type Init = RequestInit & Pick<Outgoing, 'gatherMs'>;

/** Any other header may be a credential, whatever its name. */
const HARMLESS_HEADERS = new Set(['accept', 'accept-encoding', 'accept-language', 'user-agent']);

function lowerCased(given: RequestInit['headers'] = {}): Outgoing['headers'] {
  const headers: Outgoing['headers'] = { 'user-agent': 'errand' };
  for (const [name, value] of Symbol.iterator in given ? given : Object.entries(given)) {
    if (name && value !== undefined) headers[name.toLowerCase()] = String(value);
  }
  return headers;
}

/** Turns the arguments of `fetch` into what is sent. */
export async function toOutgoing(input: string | URL | Request, init: Init): Promise<Outgoing> {
  const request = input instanceof Request ? input : undefined;
  const url = new URL(request?.url ?? String(input));
  const method = (init.method ?? request?.method ?? 'GET').toUpperCase();
  const headers = lowerCased(init.headers ?? request?.headers);
  const outgoing: Outgoing = { url, method, headers, signal: init.signal ?? request?.signal, gatherMs: init.gatherMs };
  const body = init.body ?? request?.body ?? undefined;

  if (typeof body === 'string') {
    headers['content-type'] ??= 'text/plain;charset=UTF-8';
    outgoing.body = body;
  } else if (body instanceof URLSearchParams) {
    headers['content-type'] ??= 'application/x-www-form-urlencoded;charset=UTF-8';
    outgoing.body = body.toString();
  } else if (body === undefined || body instanceof Uint8Array || body instanceof Readable) {
    outgoing.body = body;
  } else {
    const encoded = new Response(body);
    const type = encoded.headers.get('content-type');
    if (type) headers['content-type'] ??= type;
    outgoing.body = new Uint8Array(await encoded.arrayBuffer());
  }
  return outgoing;
}

/** The request that follows a redirect. */
export function redirected(previous: Outgoing, status: number, location: string): Outgoing {
  const url = new URL(location, previous.url);
  const keepsMethod = status >= 307 || previous.method === 'HEAD';
  const body = keepsMethod ? previous.body : undefined;
  const sameOrigin = url.origin === previous.url.origin;
  if (body && (!sameOrigin || body instanceof Readable)) {
    throw new Blocked(
      `${previous.url.host} redirects this request to ${url.origin}. Use the address that it moved to.`,
    );
  }
  const kept = (name: string) => (sameOrigin ? body || !name.startsWith('content-') : HARMLESS_HEADERS.has(name));
  const headers = Object.fromEntries(Object.entries(previous.headers).filter(([name]) => kept(name)));
  return { ...previous, url, method: keepsMethod ? previous.method : 'GET', headers, body };
}
