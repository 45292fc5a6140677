import {
  Client,
  type ElicitResult,
  isInputRequiredResult,
  type Tool as McpTool,
  ProtocolError,
  SdkHttpError,
  UrlElicitationRequiredError,
} from '@modelcontextprotocol/client';
import { abortable } from '../support/promises.ts';
import { type Connection, denialIn, type Endpoint, httpFailure, ServerFailure } from './connection.ts';
import { CallTransport } from './mcp-transport.ts';
import { InputRequired } from './question.ts';
import { asListed } from './stand-ins.ts';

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

const CAPABILITIES = { elicitation: { form: {}, url: {} } };

/** The SDK's errors leave out the challenge, which says where to sign in and for what. */
const throwingDenials =
  (send: typeof fetch): typeof fetch =>
  async (url, init) => {
    const response = await send(url, init);
    if (response.status !== 401 && response.status !== 403) return response;
    throw httpFailure(response.status, await response.text().catch(() => ''), response.headers);
  };

function readResult(result: unknown) {
  if (!isInputRequiredResult(result)) return result;
  const requests = Object.entries(result.inputRequests ?? {});
  return new InputRequired({
    asked: requests.map(([key, { params }]) => [key, params]),
    inputs: { requestState: result.requestState },
  });
}

/** A 2025 server turns a call away until the person has visited its links. */
function readFailure(error: unknown) {
  if (!(error instanceof UrlElicitationRequiredError)) return translate(error);
  return new InputRequired({ asked: Object.entries(error.elicitations) });
}

function translate(error: unknown): never {
  if (error instanceof SdkHttpError) throw httpFailure(error.status, String(error.data.text ?? ''));
  if (!(error instanceof ProtocolError)) throw denialIn(error) ?? error;
  const refused = REFUSALS.has(error.code) && !AFTER_RUNNING.test(error.message);
  throw new ServerFailure(`The server answered with error ${error.code}: ${error.message}`, refused);
}

/** Connects over Streamable HTTP, in whichever era the server speaks. */
export async function connectMcp(endpoint: Endpoint, signal: AbortSignal): Promise<Connection> {
  const transport = new CallTransport(new URL(endpoint.url), {
    fetch: throwingDenials(endpoint.fetch),
    requestInit: { headers: endpoint.credential.headers },
    reconnectionOptions: RESUMING,
  });
  const client = new Client(
    { name: 'errand', version: '1' },
    {
      capabilities: CAPABILITIES,
      listMaxPages: MAX_PAGES,
      logger: { warn: endpoint.onWarning },
      versionNegotiation: { mode: 'auto' },
    },
  );
  client.setRequestHandler('elicitation/create', async ({ params }, { mcpReq }) => {
    const answer = await transport.callThatAsked(mcpReq.id)?.onQuestion(params, mcpReq.signal);
    return (answer ?? { action: 'cancel' }) as ElicitResult;
  });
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
      const { tools } = await client.listTools(undefined, { signal, cacheMode: 'bypass' }).catch(translate);
      return tools.map(asListed);
    },

    call({ name, inputSchema }, args, { signal, onProgress, onQuestion, inputs }) {
      const params = { name, arguments: { ...args }, ...inputs };
      return new Promise((resolve, reject) => {
        transport.calls.set(params.arguments, {
          onQuestion,
          // A response that came just before the end is still on its way through the SDK's promises.
          onStreamEnd: () =>
            setImmediate(() => reject(new ServerFailure('The connection broke before the result came.', false))),
        });
        client
          .callTool(params, {
            signal,
            timeout: NO_TIMEOUT,
            allowInputRequired: true,
            // No output schema: a result that strays from it is still the news that the tool ran.
            toolDefinition: { name, inputSchema: inputSchema as McpTool['inputSchema'] },
            onprogress: ({ message, progress, total }) =>
              onProgress(message ?? (total ? `${progress} of ${total}` : `Step ${progress}`)),
          })
          .then(readResult, readFailure)
          .then(resolve, reject);
      }).finally(() => transport.calls.delete(params.arguments));
    },

    close,
  };
}
