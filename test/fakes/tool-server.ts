import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export type FakeTool = {
  description?: string;
  inputSchema?: object;
  annotations?: object;
  /** Gives a string or an MCP result. It may be slow, or never return. */
  run(args, context: RunContext): unknown;
};

type RunContext = {
  /** Aborts when the client cancels the call. */
  signal: AbortSignal;
  dropConnection(): void;
  progress(message: string): Promise<void>;
  headers: IncomingMessage['headers'];
  /** 2025: asks the client in the middle of the call, and gives its answer. */
  ask(params): Promise<unknown>;
  /** 2026: what came with a call that was made again. */
  inputResponses?: object;
  requestState?: string;
};

type Options = {
  /** Read at each request, so a test can change them. */
  tools: Record<string, FakeTool>;
  /** An era of MCP, or a REST dialect. */
  era?: '2025' | '2026' | 'rest-paths' | 'rest-calls';
  requireHeaders?: Record<string, string>;
  port?: number;
  /** Sees each request first, and returns true if it has answered it. */
  guard?(request: IncomingMessage, response: ServerResponse, body): boolean;
};

const INFO = { name: 'fake-tools', version: '1.0.0' };
const CAPABILITIES = { capabilities: { tools: { listChanged: true } } };

/** A tool server on loopback. MCP is served by the real SDKs: 1.x with sessions for 2025, and 2.x for 2026 alone. */
export async function startToolServer({ tools, era = '2025', requireHeaders = {}, port = 0, guard }: Options) {
  const calls: { name: string; args }[] = [];
  /** The JSON-RPC method of each request, or else its HTTP method. */
  const requests: string[] = [];
  const sessions = new Map();
  const exchange = new AsyncLocalStorage<{ request: IncomingMessage; response: ServerResponse }>();
  let unknownSessionStatus = 404;

  const list = () =>
    Object.entries(tools).map(([name, { description, annotations, inputSchema = { type: 'object' } }]) => ({
      name,
      description,
      annotations,
      inputSchema,
    }));

  async function call({ name, arguments: args, _meta }, signal, notify, asking) {
    if (!tools[name]) throw Object.assign(new Error(`Unknown tool ${name}`), { code: -32602 });
    calls.push({ name, args });
    const { request, response } = exchange.getStore();
    let steps = 0;
    const result = await tools[name].run(args, {
      ...asking,
      signal,
      headers: request.headers,
      dropConnection: () => void response.destroy(),
      progress: (message) =>
        notify({
          method: 'notifications/progress',
          params: { progressToken: _meta?.progressToken, progress: ++steps, message },
        }),
    });
    return typeof result === 'string' ? { content: [{ type: 'text', text: result }] } : result;
  }

  async function serve2025() {
    const { Server } = await import('@modelcontextprotocol/sdk/server/index.js');
    const { StreamableHTTPServerTransport } = await import('@modelcontextprotocol/sdk/server/streamableHttp.js');
    const { CallToolRequestSchema, ElicitResultSchema, ListToolsRequestSchema } = await import(
      '@modelcontextprotocol/sdk/types.js'
    );
    return async (request, response, body) => {
      const id = request.headers['mcp-session-id'];
      if (id && !sessions.has(id)) return response.writeHead(unknownSessionStatus).end('Session not found');
      if (id) return sessions.get(id).transport.handleRequest(request, response, body);
      const server = new Server(INFO, CAPABILITIES);
      server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: list() }));
      server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) =>
        call(params, extra.signal, extra.sendNotification, {
          ask: (params) => extra.sendRequest({ method: 'elicitation/create', params }, ElicitResultSchema),
        }),
      );
      const transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => void sessions.set(id, { server, transport }),
        onsessionclosed: (id) => void sessions.delete(id),
      });
      await server.connect(transport);
      await transport.handleRequest(request, response, body);
    };
  }

  async function serve2026() {
    const { createMcpHandler, Server } = await import('@modelcontextprotocol/server');
    const { toNodeHandler } = await import('@modelcontextprotocol/node');
    const create = () => {
      const server = new Server(INFO, CAPABILITIES);
      server.setRequestHandler('tools/list', () => ({ tools: list() }));
      server.setRequestHandler('tools/call', ({ params }, { mcpReq }) =>
        call(params, mcpReq.signal, mcpReq.notify, {
          inputResponses: mcpReq.inputResponses,
          requestState: mcpReq.requestState(),
        }),
      );
      return server;
    };
    return toNodeHandler(createMcpHandler(create, { legacy: 'reject' }));
  }

  async function answerRest(route: string, body, signal) {
    if (era === 'rest-calls') {
      if (route === 'POST /tools/list') return { tools: list() };
      return route === 'POST /tools/call' ? call(body, signal) : undefined;
    }
    if (route === 'GET /tools') {
      return { tools: list().map(({ inputSchema, ...tool }) => ({ ...tool, parameters: inputSchema })) };
    }
    const name = decodeURIComponent(route.replace('POST /tools/', ''));
    if (!tools[name]) return undefined;
    const result = await call({ name, arguments: body }, signal);
    return { result: result?.content?.[0].text ?? result };
  }

  async function serveRest(request, response, body) {
    const closed = new AbortController();
    response.on('close', () => closed.abort());
    try {
      const answer = await answerRest(`${request.method} ${request.url.replace('/api', '')}`, body, closed.signal);
      response.writeHead(answer ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
    } catch (error) {
      response.writeHead(error.status ?? 500).end(error.message);
    }
  }

  const isRest = era.startsWith('rest');
  const serve = isRest ? serveRest : await (era === '2025' ? serve2025() : serve2026());
  const http = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    requests.push(body?.method ?? request.method);
    if (guard?.(request, response, body)) return;
    const refused = Object.entries(requireHeaders).some(
      ([name, value]) => request.headers[name.toLowerCase()] !== value,
    );
    if (refused) response.writeHead(401).end('Wrong key');
    else await exchange.run({ request, response }, () => serve(request, response, body));
  });
  await once(http.listen(port, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/${isRest ? 'api' : 'mcp'}`,
    calls,
    requests,
    sessions,
    /** As after a restart. */
    forgetSessions(status = 404) {
      unknownSessionStatus = status;
      sessions.clear();
    },
    announceChange: () => Promise.all([...sessions.values()].map(({ server }) => server.sendToolListChanged())),
    async close() {
      if (!http.listening) return;
      http.close().closeAllConnections();
      await once(http, 'close');
    },
  };
}
