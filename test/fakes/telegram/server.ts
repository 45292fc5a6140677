// The Bot API's HTTP surface.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { record } from '../record.ts';
import { ApiError, Mistake, tooManyRequests } from './errors.ts';
import { createMethods, LostResponse } from './methods.ts';
import type { World } from './world.ts';

const TEXT_FIELDS = new Set(['caption', 'photo', 'document']);

/** grammY leaves file names unquoted, which Telegram takes and `Response.formData` does not. */
function parseMultipart(body: Buffer, boundary: string) {
  const params = {};
  const uploads = {};
  for (const part of `\r\n${body.toString('latin1')}`.split(`\r\n--${boundary}`).slice(1, -1)) {
    const headEnd = part.indexOf('\r\n\r\n');
    const head = Buffer.from(part.slice(0, headEnd), 'latin1').toString();
    const data = Buffer.from(part.slice(headEnd + 4), 'latin1');
    const [, field, name] = /name="([^"]*)"(?:;\s*filename=([^;\r]*))?/.exec(head) ?? [];
    if (name) uploads[field] = { name, data };
    else params[field] = TEXT_FIELDS.has(field) ? String(data) : JSON.parse(String(data));
  }
  return { params, uploads };
}

export async function serveBotApi(world: World, token: string) {
  const methods = createMethods(world);
  const requests: { method: string; params: object; at: number }[] = [];
  const refusals: { method: string; skip: number; error: ApiError }[] = [];

  async function call(request: IncomingMessage) {
    const [, given, method] = /^\/bot([^/]*)\/(\w+)$/.exec(request.url ?? '') ?? [];
    if (given !== token) throw new ApiError(401, 'Unauthorized');
    const body = await buffer(request);
    const boundary = /boundary=(.+)/.exec(request.headers['content-type'] ?? '')?.[1];
    const { params, uploads } = boundary
      ? parseMultipart(body, boundary)
      : { params: JSON.parse(String(body)), uploads: {} };
    record('telegram', { method, params });
    requests.push({ method, params, at: Date.now() });

    const refusal = refusals.find((one) => one.method === method);
    if (refusal && refusal.skip-- === 0) throw refusals.splice(refusals.indexOf(refusal), 1)[0].error;
    if (!Object.hasOwn(methods, method)) throw new Mistake(`the fake has no method ${method}`);
    return (await methods[method]({ ...params, uploads })) ?? true;
  }

  async function respond(request: IncomingMessage, response: ServerResponse) {
    const send = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const file = world.files.get(request.url?.split(`/file/bot${token}/documents/`)[1] ?? '');
    if (file) return response.end(file);
    try {
      send(200, { ok: true, result: await call(request) });
    } catch (error) {
      if (error instanceof LostResponse) return error.message === 'drop' && response.destroy();
      if (response.destroyed) return;
      if (error instanceof Mistake || !(error instanceof ApiError)) world.violations.push(error.message);
      const code = error instanceof ApiError ? error.code : 500;
      send(code, { ok: false, error_code: code, description: error.message, parameters: error.parameters });
    }
  }

  const server = createServer({ keepAliveTimeout: 600_000 }, respond).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const closed = once(server, 'close');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    /** Refuses one call of `method`, after letting `skip` of them through. */
    refuse: (method: string, code: number, description: string, skip = 0) =>
      void refusals.push({ method, skip, error: new ApiError(code, description) }),
    /** Answers the next call of `method` with a 429. */
    limit: (method: string, seconds: number) =>
      void refusals.push({ method, skip: 0, error: tooManyRequests(seconds) }),
    async close() {
      world.updates.close();
      server.close().closeAllConnections();
      await closed;
    },
  };
}
