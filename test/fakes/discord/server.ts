import { buffer } from 'node:stream/consumers';
import { record } from '../record.ts';
import { Refusal, TOKEN } from './world.ts';

/** Refusals that a correct bot never gets: a bad body, a late or second response, a dead token. */
const MISTAKES = [50035, 10062, 40060, 10015];

async function readBody(request) {
  const [bytes, type = ''] = [await buffer(request), request.headers['content-type']];
  if (!type.startsWith('multipart/')) return { body: bytes.length > 0 ? JSON.parse(bytes) : undefined, files: [] };
  const form = await new Response(bytes, { headers: { 'content-type': type } }).formData();
  const uploads = [...form.values()].filter((value) => typeof value !== 'string');
  const read = async (file) => ({ name: file.name, mediaType: file.type, data: Buffer.from(await file.arrayBuffer()) });
  return { body: JSON.parse(form.get('payload_json')), files: await Promise.all(uploads.map(read)) };
}

/** Takes the next spoil of this conversation, whose channel may since have got a thread. */
function nextSpoil(world, channelId) {
  const channel = world.channels.get(channelId);
  const spoils = [channel, world.channels.get(channel?.data.parent_id)].find((it) => it?.spoils.length)?.spoils;
  return spoils && spoils[0].skip-- <= 0 ? spoils.shift().how : undefined;
}

export function serve(world, routes) {
  const patterns = Object.keys(routes).map((route) => [
    route,
    new RegExp(`^${route.replace(/{(\w+)}/g, '(?<$1>[^/]+)')}$`),
  ]);
  const limitedUntil = new Map();

  async function handle(request, response) {
    const reply = (status, json, headers) =>
      response
        .writeHead(status, { ...(json && { 'content-type': 'application/json' }), ...headers })
        .end(JSON.stringify(json));
    const url = new URL(request.url, world.url);
    if (url.pathname.startsWith('/files/')) {
      const fresh = url.searchParams.get('hm') === String(world.signature);
      return fresh ? response.end(world.files.get(url.pathname.split('/')[2])) : reply(404);
    }

    const line = `${request.method} ${decodeURIComponent(url.pathname).replace('/api/v10', '')}`;
    const [route, pattern] = patterns.find(([, candidate]) => candidate.test(line)) ?? [];
    const { body, files } = await readBody(request);
    try {
      if (!route) throw new Refusal(404, 50035, 'no such route');
      const call = {
        route,
        params: { ...pattern.exec(line).groups },
        query: Object.fromEntries(url.searchParams),
        body,
      };
      record('discord', call);
      world.requests.push(call);
      if (!route.includes('_token}') && request.headers.authorization !== `Bot ${TOKEN}`)
        throw new Refusal(401, 0, '401: Unauthorized');

      const channel = call.params.channel_id;
      const isSend = route === 'POST /channels/{channel_id}/messages';
      if (isSend && Date.now() < limitedUntil.get(channel)) world.violations.push('A send ignored Retry-After');
      const spoil = isSend ? nextSpoil(world, channel) : undefined;
      if (spoil === 'error') return reply(500, { message: '500: Internal Server Error', code: 0 });
      if (spoil?.retryAfterSeconds) {
        const { retryAfterSeconds: wait, global = false } = spoil;
        limitedUntil.set(channel, Date.now() + wait * 1000);
        const headers = { 'retry-after': Math.ceil(wait), ...(global && { 'x-ratelimit-global': 'true' }) };
        return reply(429, { message: 'You are being rate limited.', retry_after: wait, global }, headers);
      }

      const result = routes[route]({ ...call, files });
      if (spoil === 'drop') request.socket.destroy();
      else if (spoil !== 'swallow') reply(result ? 200 : 204, result);
    } catch (error) {
      if (!(error instanceof Refusal) || MISTAKES.includes(error.code))
        world.violations.push(`${line}: ${error.message}`);
      reply(error.status ?? 500, { message: error.message, code: error.code ?? 0 });
    }
  }

  // Reading a request fails when Errand is killed in the middle of it.
  return (request, response) => void handle(request, response).catch(() => response.destroy());
}
