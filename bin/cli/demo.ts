import { startOrdersServer } from '../../examples/orders-server.ts';
import type { Core } from '../../src/core.ts';
import { createOutbound } from '../../src/net/outbound.ts';
import { validateSettings } from '../../src/settings/validate.ts';
import { createToolbox } from '../../src/tools/toolbox.ts';
import type { Process } from './process.ts';

export const DEMO_BOT = 'demo';

export const DEMO_ADVICE = `This is the demo bot, wired to a sample orders server. With no model, try:
  /errand run list_orders
  /errand run refund_order id=1001 amount=20`;

/** A core whose only bot is the demo. Its settings live in this process alone, so nothing else can see or export them. */
export async function withDemo(core: Core, { cleanup }: Process): Promise<Core> {
  const { url } = cleanup.add(await startOrdersServer({}));
  const reads = { confirm: false, readOnly: true };
  const demo = validateSettings({
    servers: { 'sample-orders': { url, protocol: 'mcp' } },
    bots: {
      [DEMO_BOT]: {
        instructions: 'Help a support team with orders. Look an order up before you refund it.',
        tools: {
          'sample-orders/list_orders': { ...reads, status: 'Listing the orders' },
          'sample-orders/get_order': { ...reads, status: 'Looking up the order' },
          'sample-orders/refund_order': { status: 'Refunding the order' },
        },
      },
    },
  });

  const { guarded } = cleanup.add(createOutbound({ allowHosts: [new URL(url).hostname] }));
  const toolbox = cleanup.add(createToolbox({ ...core, signals: core.session, fetch: guarded }));
  await toolbox.refresh(demo);
  return { ...core, toolbox, settings: { ...core.settings, known: () => demo, current: async () => demo } };
}
