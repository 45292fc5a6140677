import { getEventListeners, once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { checkUrl, isPublicAddress } from '../../src/net/address.ts';
import { createOutbound, explainFailure, gathering, MAX_GUARDED_BYTES, neverSent } from '../../src/net/outbound.ts';

/** Every name leads to loopback, and every URL below has the port of a server that the test started. */
function outbound(resolve = async () => ['127.0.0.1']) {
  const client = createOutbound({ allowHosts: ['Allowed.test', 'other.test'], resolve });
  onTestFinished(client.close);
  return client;
}

async function serve(respond = (response, _request) => response.end('ok')) {
  const seen = { connections: 0, closed: 0, requests: [] };
  const server = createServer(async (request, response) => {
    seen.requests.push({ method: request.method, headers: request.headers, body: String(await buffer(request)) });
    respond(response, request);
  });
  server.on('connection', (socket) => {
    seen.connections++;
    socket.on('close', () => seen.closed++);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const { port } = server.address();
  return { seen, port, close, url: `http://allowed.test:${port}` };
}

const redirectTo = (location, status) => (response, request) =>
  request.url === '/' ? response.writeHead(status, { location }).end() : response.end('arrived');
const failureOf = (promise) => promise.then(expect.unreachable, (error) => error);

describe('as a fetch', () => {
  test('gives the status, headers and body', async () => {
    const { url } = await serve((response) => response.writeHead(201, { 'x-many': ['a', 'b'] }).end('{"é":1}'));
    const { signal } = new AbortController();
    const response = await outbound().trusted(url, { signal });
    expect(response).toBeInstanceOf(Response);
    expect([response.ok, response.status, response.headers.get('X-Many')]).toEqual([true, 201, 'a, b']);
    expect(await response.json()).toEqual({ é: 1 });
    await expect(response.text()).rejects.toThrow('already been read');
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });

  const form = new FormData();
  form.append('file', new Blob(['inside']), 'a.txt');
  test.each([
    ['a string', 'héllo', 'héllo', 'text/plain'],
    ['a query', new URLSearchParams({ a: 'b c' }), 'a=b+c', 'x-www-form-urlencoded'],
    ['bytes', new TextEncoder().encode('bytes'), 'bytes', 'none'],
    ['a stream', Readable.from([Buffer.from('streamed')]), 'streamed', 'none'],
    ['a form', form, 'inside', 'multipart/form-data; boundary='],
  ])('sends %s', async (_kind, body, text, type) => {
    const { url, seen } = await serve();
    await outbound().trusted(url, { method: 'post', body, headers: new Headers({ 'X-Key': 'k' }) });
    expect(seen.requests).toMatchObject([{ method: 'POST', headers: { 'x-key': 'k' } }]);
    expect(seen.requests[0].body).toContain(text);
    expect(seen.requests[0].headers['content-type'] ?? 'none').toContain(type);
  });

  test('streams a body as it comes, and hangs up when the reader cancels', async () => {
    const { url, seen } = await serve((response) => response.write('first'));
    const reader = (await outbound().trusted(url)).body.getReader();
    expect(Buffer.from((await reader.read()).value).toString()).toBe('first');
    const waiting = reader.read();
    await reader.cancel();
    expect((await waiting).done).toBe(true);
    await expect.poll(() => seen.closed).toBe(1);
  });

  test('a gathered body comes when it ends, fills the buffer or has waited, whichever is first', async () => {
    const firstPiece = async (gatherMs, respond) => {
      const response = await gathering(outbound().trusted, gatherMs)((await serve(respond)).url);
      return Buffer.from((await response.body.getReader().read()).value).toString();
    };
    const inTwoPieces = (response) => response.write('one ', () => setTimeout(() => response.end('two'), 20));
    expect(await firstPiece(3_600_000, inTwoPieces)).toBe('one two');
    expect(await firstPiece(3_600_000, (response) => response.write('x'.repeat(2 ** 20)))).toMatch(/^x+$/);
    expect(await firstPiece(10, (response) => response.write('alone'))).toBe('alone');
  });

  test('reads a body far larger than its buffer', async () => {
    const { url } = await serve((response) => response.end(Buffer.alloc(3_000_000)));
    expect((await (await outbound().guarded(url)).arrayBuffer()).byteLength).toBe(3_000_000);
  });

  test.each([
    ['gzip', gzipSync],
    ['br', brotliCompressSync],
  ])('decompresses %s', async (encoding, compress) => {
    const { url } = await serve((response) => response.setHeader('content-encoding', encoding).end(compress('text')));
    expect(await (await outbound().guarded(url)).text()).toBe('text');
  });
});

describe('aborting', () => {
  test('ends a request that is still connecting, and it is never sent', async () => {
    const { url, seen } = await serve();
    let answer;
    const { trusted } = outbound(
      () =>
        new Promise((resolve) => {
          answer = resolve;
        }),
    );
    const stop = new AbortController();
    const request = trusted(url, { signal: stop.signal });
    await expect.poll(() => answer).toBeDefined();
    stop.abort();
    await expect(request).rejects.toBe(stop.signal.reason);
    answer(['127.0.0.1']);
    await expect.poll(() => seen.connections).toBeGreaterThan(0);
    await expect(trusted(url, { signal: stop.signal })).rejects.toBe(stop.signal.reason);
    expect(seen.requests).toEqual([]);
  });

  test.each(['headers', 'body'])('ends a request that waits for its %s, and hangs up', async (part) => {
    const { url, seen } = await serve((response) => part === 'body' && response.write('some'));
    const stop = new AbortController();
    const request = outbound().trusted(url, { signal: stop.signal });
    const waiting = part === 'body' ? (await request).text() : request;
    await expect.poll(() => seen.requests.length).toBe(1);
    stop.abort();
    await expect(waiting).rejects.toBe(stop.signal.reason);
    await expect.poll(() => seen.closed).toBe(1);
  });
});

describe('failures', () => {
  test('a missing name, a closed port and failed TLS are surely never sent', async () => {
    const [open, closed] = [await serve(), await serve()];
    closed.close();
    const nameless = outbound(() => Promise.reject(Object.assign(new Error('no'), { code: 'ENOTFOUND' })));
    for (const [request, sentence] of [
      [() => nameless.guarded(open.url), 'was not found'],
      [() => outbound().guarded(`${closed.url}/secret`), 'refused the connection'],
      [() => outbound().guarded(open.url.replace('http', 'https')), 'serves HTTPS'],
    ]) {
      const wrapped = new Error('A library failed', { cause: await failureOf(request()) });
      expect([neverSent(wrapped), neverSent(wrapped.cause.cause)]).toEqual([true, true]);
      expect(explainFailure(wrapped)).toContain(sentence);
      expect(explainFailure(wrapped)).not.toContain('secret');
    }
  });

  test.each(['before', 'during'])('a connection that breaks %s the response may have been sent', async (when) => {
    const { url, seen } = await serve((response) =>
      when === 'before' ? response.destroy() : response.write('half', () => response.destroy()),
    );
    const request = outbound().guarded(url, { method: 'POST', body: 'x' });
    const error = await failureOf(request.then((response) => response.text()));
    expect([neverSent(error), seen.requests.length]).toEqual([false, 1]);
    expect(explainFailure(error)).toContain('broke');
  });
});

describe('redirects', () => {
  const post = { method: 'POST', body: 'data', headers: { authorization: 'a', 'x-api-key': 'b', accept: 'c' } };

  test.each([
    [307, 'POST', 'data'],
    [303, 'GET', ''],
  ])('a %i within the origin keeps credentials', async (status, method, body) => {
    const { url, seen } = await serve(redirectTo('/next', status));
    const response = await outbound().guarded(url, post);
    expect([response.url, response.redirected, await response.text()]).toEqual([`${url}/next`, true, 'arrived']);
    expect(seen.requests[1]).toMatchObject({ method, body, headers: post.headers });
  });

  test('another origin gets no credential and no body', async () => {
    const target = await serve();
    const moved = (status) => serve(redirectTo(`http://other.test:${target.port}/`, status));
    await outbound().guarded((await moved(302)).url, post);
    await expect(outbound().guarded((await moved(307)).url, post)).rejects.toThrow();
    expect(target.seen.requests.map(({ headers }) => Object.keys(headers).sort())).toEqual([
      ['accept', 'connection', 'host', 'user-agent'],
    ]);
  });

  test('a loop ends, and the caller can handle or forbid redirects', async () => {
    const { url } = await serve(redirectTo('/', 302));
    const { guarded } = outbound();
    expect(explainFailure(await failureOf(guarded(url)))).toContain('redirects more often');
    expect((await guarded(url, { redirect: 'manual' })).status).toBe(302);
    await expect(guarded(url, { redirect: 'error' })).rejects.toThrow();
  });
});

describe('the guard', () => {
  test.each([
    ['http://public.test', 'without HTTPS'],
    ['https://public.test', 'leads to a private address'],
    ['https://127.0.0.1', 'is a private address'],
    ['https://localhost', 'is a private address'],
  ])('never connects to %s, directly or by a redirect', async (origin, reason) => {
    const target = await serve();
    const address = `${origin}:${target.port}/`;
    const direct = await failureOf(outbound().guarded(address));
    const indirect = await failureOf(outbound().guarded((await serve(redirectTo(address, 302))).url));
    expect([neverSent(direct), neverSent(indirect), target.seen.connections]).toEqual([true, false, 0]);
    for (const error of [direct, indirect]) expect(explainFailure(error)).toMatch(new RegExp(`${reason}.*ALLOW_HOSTS`));
  });

  test('stops reading at the cap, counted after decompression', async () => {
    const bomb = gzipSync(Buffer.alloc(MAX_GUARDED_BYTES + 1), { level: 1 });
    const { url } = await serve((response) => response.setHeader('content-encoding', 'gzip').end(bomb));
    expect(explainFailure(await failureOf((await outbound().guarded(url)).text()))).toContain('more than 32 MB');
  });

  // These call the checks alone, which open no connection.
  test('knows private addresses in every spelling', () => {
    const hosts = `10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 0x7f.1 2130706433 [::1] [::]
      [fd00::1] [fe80::1] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::a00:1] [2002:a00:1::] a.localhost a.local A.Internal.`;
    for (const host of hosts.split(/\s+/)) {
      expect(() => checkUrl(new URL(`https://${host}`), new Set()), host).toThrow('private address');
    }
  });

  test('lets public and listed hosts through', () => {
    expect(['8.8.8.8', '2606:4700::1111', '::ffff:8.8.8.8'].filter(isPublicAddress)).toHaveLength(3);
    expect(() => checkUrl(new URL('https://internal.example.com'), new Set())).not.toThrow();
    expect(() => checkUrl(new URL('http://[::1]:8080'), new Set(['::1']))).not.toThrow();
  });
});

test('a request that outlives the presence under which it was made is never sent', async () => {
  const { url, seen } = await serve();
  let isAlive = true;
  const client = outbound(async () => {
    isAlive = false;
    return ['127.0.0.1'];
  });
  client.tieTo(() => ({ isAlive: () => isAlive }));
  expect(neverSent(await failureOf(client.guarded(url, { method: 'POST', body: 'late' })))).toBe(true);
  await client.guarded(url, { method: 'POST', body: 'made without one' });
  expect(seen.requests.map(({ body }) => body)).toEqual(['made without one']);
});
