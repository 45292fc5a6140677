// Slack, a model and an MCP server on one loopback port and one clock.
// A turn is a mention, a model call, a tool call, and a second model call whose 40 chunks reach Slack.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { deploy } from '../../support/deployment.ts';
import { createLightSlack } from './light-slack.ts';
import { words } from './text.ts';

/** The pace of a hosted model. */
export const PACED = { firstTokenMs: 500, chunkMs: 20 };

const PEOPLE = 200;
const CHUNKS = Array.from({ length: 39 }, (_, n) => (n % 13 === 12 ? `**${words(1)}**.\n\n` : `${words(2)} `));
const USAGE = { prompt_tokens: 200, completion_tokens: 80, total_tokens: 280 };

const GET_ORDER = {
  name: 'get_order',
  description: 'Finds an order.',
  inputSchema: { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] },
};
const MCP_METHODS = {
  initialize: () => ({
    protocolVersion: '2025-11-25',
    capabilities: { tools: {} },
    serverInfo: { name: 'orders', version: '1' },
  }),
  'tools/list': () => ({ tools: [GET_ORDER] }),
  'tools/call': ({ arguments: { id } }) => ({ content: [{ type: 'text', text: `Its receipt is RCPT${id}X.` }] }),
};

const sendJson = (response, body) =>
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));

function serveMcp(body, response) {
  if (!body) return response.writeHead(405).end();
  const { id, method, params } = JSON.parse(body);
  if (id === undefined) return response.writeHead(202).end();
  const result = MCP_METHODS[method]?.(params);
  const outcome = result ? { result } : { error: { code: -32601, message: 'No such method' } };
  sendJson(response, { jsonrpc: '2.0', id, ...outcome });
}

/** The answer ends in the tool's result, so only a bot that called the tool can finish a turn. */
async function serveModel(turns, body, response) {
  const { messages, tools } = JSON.parse(body);
  const asked = JSON.stringify(messages.findLast(({ role }) => role === 'user'));
  const [, id] = [...asked.matchAll(/order (\d+)/g)].at(-1);
  const turn = turns[id];
  turn.promptBytes = body.length;
  if (turn.firstTokenMs) await sleep(turn.firstTokenMs);

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const send = (delta, finish_reason, usage) =>
    response.write(`data: ${JSON.stringify({ id, choices: [{ index: 0, delta, finish_reason }], usage })}\n\n`);
  const last = messages.at(-1);
  if (last.role === 'tool') {
    for (const content of [...CHUNKS, JSON.stringify(last.content).match(/RCPT\d+X/)?.[0] ?? 'It failed.']) {
      send({ content });
      if (turn.chunkMs) await sleep(turn.chunkMs);
    }
    send({}, 'stop', USAGE);
  } else {
    const { name } = tools.find((tool) => tool.function.name.endsWith(turn.tool)).function;
    const call = { index: 0, id: `call_${id}`, type: 'function', function: { name, arguments: `{"id":"${id}"}` } };
    send({ role: 'assistant', tool_calls: [call] });
    send({}, 'tool_calls', USAGE);
  }
  response.end('data: [DONE]\n\n');
}

export async function startRig() {
  const turns = [];
  const slack = createLightSlack(({ ts, text, blocks = '' }) => {
    const turn = turns[(text + JSON.stringify(blocks)).match(/RCPT(\d+)X/)?.[1]];
    if (!turn) return;
    turn.answers.add(ts);
    turn.answeredAt ??= performance.now();
    turn.finish(turn);
  });

  function serve({ url, headers }, body, response) {
    if (url === '/mcp') return serveMcp(body, response);
    if (url === '/v1/chat/completions') return serveModel(turns, body, response);
    const isJson = headers['content-type']?.includes('json');
    const args = isJson ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body));
    sendJson(response, slack.call(url.replace('/api/', ''), args));
  }
  const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
    let body = '';
    request.setEncoding('utf8').on('data', (part) => (body += part));
    request.on('end', () => serve(request, body, response));
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  let botUrl;

  /** Starts a turn, by default in a new thread, from the next person, with a model that takes no time. */
  function ask({ person = `U${turns.length % PEOPLE}`, thread, tool = GET_ORDER.name, ...pace } = {}) {
    const turn = { ...pace, tool, answers: new Set(), sentAt: performance.now() };
    const mention = slack.mention(botUrl, person, `Where is order ${turns.push(turn) - 1}?`, thread);
    turn.thread = mention.thread;
    turn.answered = new Promise((resolve) => (turn.finish = resolve));
    turn.acknowledged = mention.acknowledged.then(() => (turn.acknowledgedAt = performance.now()));
    return turn;
  }

  return {
    mcpUrl: `${url}/mcp`,
    env: { ...slack.env, SLACK_API_URL: `${url}/api/`, OPENAI_BASE_URL: `${url}/v1`, NODE_ENV: 'production' },
    people: { admin: 'slack:UADMIN' },
    pointAt(address) {
      botUrl = address;
    },
    ask,
    /** Resolves to the finished turns. Each of `atOnce` people asks again as soon as they have their answer. */
    async run(count, atOnce, options) {
      const started = [];
      async function keepAsking() {
        while (started.length < count) {
          const turn = ask(options);
          started.push(turn);
          await Promise.all([turn.acknowledged, turn.answered]);
        }
      }
      await Promise.all(Array.from({ length: atOnce }, keepAsking));
      return started;
    },
    close() {
      slack.close();
      server.close().closeAllConnections();
    },
  };
}

export const INSTRUCTIONS = 'Help the support team, and keep it short.';

/** Errand on its default settings, with the rig as its `platform` and one read-only tool. */
export const deployOnRig = ({ queue, configure } = {}) =>
  deploy({
    queue,
    startPlatform: startRig,
    configure(config, { platform }) {
      config.servers.orders.url = platform.mcpUrl;
      const tools = { 'orders/get_order': { confirm: false, readOnly: true } };
      config.bots.main = { instructions: INSTRUCTIONS, tools };
      configure?.(config);
    },
  });
