// A web site and an embedding provider, for knowledge to read from.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

async function serve(handle) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

/** A page is its body, a status to fail with, or a function that gives either. */
export async function startSite() {
  const pages = {};
  const requests = [];
  const server = await serve(async ({ url }, response) => {
    requests.push(url);
    const page = typeof pages[url] === 'function' ? await pages[url]() : (pages[url] ?? 404);
    if (typeof page === 'number') response.writeHead(page).end();
    else response.setHeader('content-type', url.includes('.') ? 'application/octet-stream' : 'text/html').end(page);
  });
  return { ...server, pages, requests };
}

const TOPICS = [/refund|money back/i, /holiday|time off/i, /lichen/i, /oboe/i, /egg/i, /neptune/i, /goalkeeper/i];

/** As with real models, unrelated texts are still alike. Each model has its topics in other dimensions. */
export async function startEmbedder() {
  const state = { failsWith: 0, embedded: [] };
  const server = await serve(async (request, response) => {
    const { model, input } = await json(request);
    const failure = state.failsWith || (input.some((text) => text.includes('indigestible')) && 400);
    if (failure) return response.writeHead(failure).end('{"error":{"message":"Bad key sk-leaky"}}');
    state.embedded.push(...input.map((text) => `${model}: ${text}`));
    const data = input.map((text) => {
      const topics = TOPICS.map((topic) => Number(topic.test(text)));
      const embedding = [2, Number(!topics.includes(1)), ...topics];
      return { embedding: model === 'first' ? embedding : embedding.reverse() };
    });
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ data }));
  });
  return Object.assign(state, server);
}
