import {
  Client,
  type JSONRPCMessage,
  type Tool as McpTool,
  ProtocolError,
  SdkHttpError,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import { type Connection, type Endpoint, httpFailure, ServerFailure } from './connection.ts';
import { abortable } from './deadline.ts';

const MAX_PAGES = 100;
const GOODBYE_MS = 1000;
/** The caller's signal is the deadline, so the SDK's own is set as far off as a timer can be. */
const NO_TIMEOUT = 2 ** 31 - 1;
const RESUMING = {
  initialReconnectionDelay: 100,
  reconnectionDelayGrowFactor: 3,
  maxReconnectionDelay: 1000,
  maxRetries: 2,
};

/** The JSON-RPC errors that a server raises before it runs a tool. Any other may have come halfway through. */
const REFUSALS = new Set([-32700, -32600, -32601, -32602, -32020, -32021, -32022, -32042]);
/** The TypeScript SDK's servers also say "invalid params" of a result that their own tool got wrong. */
const AFTER_RUNNING = /Invalid tools\/call result|Output validation error/;

/** The SDK's own `listTools` fails the whole listing over one malformed tool. */
const toolsPage = z.looseObject({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

/** The SDK's client waits out its time-out when a response stream ends with no response. This one tells the caller. */
class WatchedTransport extends StreamableHTTPClientTransport {
  /** By the identity of a call's arguments, which is all that the caller and the transport both see. */
  readonly onStreamEnd = new WeakMap<object, () => void>();

  override send(message: JSONRPCMessage, options?: Parameters<StreamableHTTPClientTransport['send']>[1]) {
    const args = 'params' in message ? message.params?.arguments : undefined;
    const onRequestStreamEnd = args ? this.onStreamEnd.get(args) : undefined;
    return super.send(message, onRequestStreamEnd ? { ...options, onRequestStreamEnd } : options);
  }
}

function translate(error: unknown): never {
  if (error instanceof SdkHttpError) throw httpFailure(error.status, String(error.data.text ?? ''));
  if (!(error instanceof ProtocolError)) throw error;
  const refused = REFUSALS.has(error.code) && !AFTER_RUNNING.test(error.message);
  throw new ServerFailure(`The server answered with error ${error.code}: ${error.message}`, refused);
}

/** Connects over Streamable HTTP, in whichever era the server speaks. */
export async function connectMcp(endpoint: Endpoint, signal: AbortSignal): Promise<Connection> {
  const transport = new WatchedTransport(new URL(endpoint.url), {
    fetch: endpoint.fetch,
    requestInit: { headers: endpoint.credential.headers },
    reconnectionOptions: RESUMING,
  });
  const client = new Client({ name: 'errand', version: '1' }, { versionNegotiation: { mode: 'auto' } });
  client.setNotificationHandler('notifications/tools/list_changed', () => endpoint.onToolsChanged?.());

  async function close() {
    await abortable(transport.terminateSession(), AbortSignal.timeout(GOODBYE_MS)).catch(() => {});
    await transport.close();
  }

  await abortable(client.connect(transport), signal).catch(async (error) => {
    await transport.close();
    translate(error);
  });

  return {
    async list(signal) {
      if (!client.getServerCapabilities()?.tools) return [];
      const pages: unknown[][] = [];
      let params = {};
      while (pages.length < MAX_PAGES) {
        const page = await client.request({ method: 'tools/list', params }, toolsPage, { signal }).catch(translate);
        pages.push(page.tools);
        if (typeof page.nextCursor !== 'string') return pages.flat();
        params = { cursor: page.nextCursor };
      }
      throw new ServerFailure(`The list of tools goes on for more than ${MAX_PAGES} pages.`, false);
    },

    call: ({ name, inputSchema }, args, { signal, onProgress }) =>
      new Promise((resolve, reject) => {
        const params = { name, arguments: { ...args } };
        // A response that came just before the end is still on its way through the SDK's promises.
        transport.onStreamEnd.set(params.arguments, () =>
          setImmediate(() => reject(new ServerFailure('The connection broke before the result came.', false))),
        );
        client
          .callTool(params, {
            signal,
            timeout: NO_TIMEOUT,
            // No output schema: a result that strays from it is still the news that the tool ran.
            toolDefinition: { name, inputSchema: inputSchema as McpTool['inputSchema'] },
            onprogress: ({ message, progress, total }) =>
              onProgress(message ?? (total ? `${progress} of ${total}` : `Step ${progress}`)),
          })
          .catch(translate)
          .then(resolve, reject);
      }),

    close,
  };
}
