// A small MCP server to try Errand with, and to copy for your own. Run it: node dist/examples/orders-server.js [PORT]
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pathToFileURL } from 'node:url';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { z } from 'zod';

const STATUSES = ['processing', 'shipped', 'delivered'] as const;

type Order = { id: string; item: string; status: (typeof STATUSES)[number]; total: number; refunded: number };

const sampleOrders = (): Order[] => [
  { id: '1001', item: 'Desk lamp', status: 'delivered', total: 49, refunded: 0 },
  { id: '1002', item: 'Office chair', status: 'shipped', total: 320, refunded: 0 },
  { id: '1003', item: 'Conference table', status: 'processing', total: 2400, refunded: 0 },
];

const answer = (value: unknown) => ({ content: [{ type: 'text' as const, text: JSON.stringify(value) }] });
const cents = (dollars: number) => Math.round(dollars * 100);

function createOrdersTools(orders: Order[]): McpServer {
  const server = new McpServer({ name: 'orders', version: '1.0.0' });
  const id = z.string().describe('The order number, such as 1001');

  // The SDK hands a thrown message to the model, so each one says what to do next.
  function find(id: string): Order {
    const order = orders.find((order) => order.id === id);
    if (!order) throw new Error(`There is no order ${id}. Use list_orders to see the order numbers.`);
    return order;
  }

  server.registerTool(
    'list_orders',
    {
      description: 'List the orders, or only those with one status. Amounts are in US dollars.',
      inputSchema: { status: z.enum(STATUSES).optional() },
      annotations: { readOnlyHint: true },
    },
    ({ status }) => answer(orders.filter((order) => !status || order.status === status)),
  );

  server.registerTool(
    'get_order',
    {
      description: 'Look up one order: its item, status, total and how much has been refunded.',
      inputSchema: { id },
      annotations: { readOnlyHint: true },
    },
    ({ id }) => answer(find(id)),
  );

  server.registerTool(
    'refund_order',
    {
      description: 'Refund part or all of an order. This cannot be undone.',
      inputSchema: { id, amount: z.number().min(0.01).describe('How much to refund, in US dollars') },
      annotations: { destructiveHint: true, idempotentHint: false },
    },
    ({ id, amount }) => {
      const order = find(id);
      const left = cents(order.total) - cents(order.refunded);
      if (cents(amount) > left) throw new Error(`Only $${left / 100} of order ${id} is left to refund.`);
      order.refunded = (cents(order.refunded) + cents(amount)) / 100;
      return answer(order);
    },
  );

  return server;
}

/** Serves on loopback, on a free port unless one is given. The orders are in memory, and start afresh each time. */
export async function startOrdersServer({ port = 0 } = {}): Promise<{ url: string; close(): Promise<void> }> {
  const orders = sampleOrders();
  const http = createServer(async (request, response) => {
    // Only browsers send Origin, and no web page should reach a local server that asks for no key.
    if (request.headers.origin) return void response.writeHead(403).end();
    if (request.method !== 'POST') return void response.writeHead(405, { allow: 'POST' }).end();

    // Each request gets its own server, so there is no session to lose.
    const server = createOrdersTools(orders);
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    response.on('close', () => void server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(port, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`,
    async close() {
      http.close().closeAllConnections();
      await once(http, 'close');
    },
  };
}

if (import.meta.url === pathToFileURL(process.argv[1] ?? '').href) {
  const { url } = await startOrdersServer({ port: Number(process.argv[2] ?? 4000) });
  console.log(`The orders server is at ${url}`);
}
