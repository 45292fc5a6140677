// The fake Slack's HTTP side: the Web API, response URLs and file transfers, with the faults that a test asks for.
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { record } from './record.ts';
import { createApi, Mistake, Refusal } from './slack-api.ts';
import { SECRETS, type Workspace } from './slack-workspace.ts';

export type Fault = { retryAfterSeconds: number } | { refuse: string } | 'swallow' | 'drop' | 'error';

const JSON_ARGUMENTS = ['blocks', 'chunks', 'metadata', 'view', 'files'];
const NEW_MESSAGE = ['chat.postMessage', 'chat.startStream', 'files.completeUploadExternal'];
const RESPONSE_URL_USES = 5;

export function createSlackServer(workspace: Workspace) {
  const { methods, whisper } = createApi(workspace);
  const faults: { method: string; how: Fault; times: number; skip: number }[] = [];
  /** When each rate-limited channel takes new messages again. */
  const limitedUntil = new Map<string, number>();

  function faultFor(method: string, args): Fault | undefined {
    const fault = faults.find((fault) => fault.method === method && fault.times > 0);
    if (fault && fault.skip-- <= 0) {
      fault.times--;
      return fault.how;
    }
    if (!NEW_MESSAGE.includes(method)) return;
    const channel = args.channel ?? args.channel_id;
    const waitMs = (limitedUntil.get(`${method} ${channel}`) ?? 0) - Date.now();
    if (waitMs > 0) {
      if (waitMs > 50) workspace.violations.push(`${method} came ${waitMs} ms before its Retry-After had passed`);
      return { retryAfterSeconds: Math.ceil(waitMs / 1000) };
    }
    const spoils = workspace.channels.get(channel)?.spoils ?? [];
    if (!spoils[0] || spoils[0].skip-- > 0) return;
    const { how } = spoils.shift();
    if (how.retryAfterSeconds) limitedUntil.set(`${method} ${channel}`, Date.now() + how.retryAfterSeconds * 1000);
    return how;
  }

  function attempt(name: string, work) {
    try {
      return { ok: true, ...work() };
    } catch (error) {
      if (error instanceof Mistake || !(error instanceof Refusal)) {
        workspace.violations.push(`${name}: ${error.message} ${error.cause ?? ''}`);
      }
      return { ok: false, error: error.message };
    }
  }

  function callApi(method: string, request, body: Buffer, response) {
    const json = (result) =>
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(result));
    const token = method === 'apps.connections.open' ? SECRETS.app : SECRETS.bot;
    if (request.headers.authorization !== `Bearer ${token}`) return json({ ok: false, error: 'invalid_auth' });

    const form = [...new URLSearchParams(body.toString())];
    const args = Object.fromEntries(
      form.map(([name, value]) => [name, JSON_ARGUMENTS.includes(name) ? JSON.parse(value) : value]),
    );
    record('slack', { method, args });
    workspace.calls.push({ method, args });

    const holds = workspace.channels.get(args.channel)?.holds;
    if (holds?.has(method)) {
      holds.get(method)({
        isAwaited: () => !response.destroyed,
        pass: () => callApi(method, request, body, response),
        fail: () => response.writeHead(500).end(),
      });
      return void holds.delete(method);
    }
    const fault = faultFor(method, args);
    if (fault === 'error') return response.writeHead(500).end();
    if (typeof fault === 'object') {
      if ('refuse' in fault) return json({ ok: false, error: fault.refuse });
      return response
        .writeHead(429, { 'retry-after': fault.retryAfterSeconds })
        .end('{"ok":false,"error":"ratelimited"}');
    }
    const result = attempt(method, () => {
      if (!methods[method]) throw new Mistake('unknown_method');
      return methods[method](args);
    });
    if (fault === 'drop') response.destroy();
    else if (fault !== 'swallow') json(result);
  }

  function respond(trigger, body: Buffer, response) {
    if (!trigger || ++trigger.responses > RESPONSE_URL_USES) return response.writeHead(404).end('used_url');
    const args = JSON.parse(body.toString());
    const { ok } = attempt('response_url', () => {
      if (args.response_type === 'in_channel' || args.replace_original !== false) throw new Mistake('not_private');
      return whisper({ ...args, channel: trigger.channel, user: trigger.user });
    });
    response.writeHead(ok ? 200 : 400).end();
  }

  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const [, route, id] = request.url.split('/');
    if (route === 'api') return callApi(id, request, body, response);
    if (route === 'respond') return respond(workspace.triggers.get(id), body, response);
    const stored = workspace.files.get(id);
    if (!stored) return response.writeHead(404).end();
    if (route === 'upload') {
      stored.data = body;
      return response.end(`OK - ${body.length}`);
    }
    if (request.headers.authorization !== `Bearer ${SECRETS.bot}` || stored.locked) {
      return response.writeHead(200, { 'content-type': 'text/html' }).end('<html>Sign in to Slack</html>');
    }
    response.writeHead(200, { 'content-type': stored.file.mimetype }).end(stored.data);
  });
  server.keepAliveTimeout = 120_000;
  return { server, faults };
}
