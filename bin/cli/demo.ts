import { createRequire } from 'node:module';
import { join } from 'node:path';
import { startOrdersServer } from '../../examples/orders-server.ts';
import type { Core } from '../../src/core.ts';
import type { Knowledge } from '../../src/knowledge/knowledge.ts';
import { createOutbound } from '../../src/net/outbound.ts';
import type { SettingsDocument } from '../../src/settings/schema.ts';
import type { SettingsStore } from '../../src/settings/store.ts';
import { validateSettings } from '../../src/settings/validate.ts';
import { UserError } from '../../src/support/errors.ts';
import { createToolbox } from '../../src/tools/toolbox.ts';
import type { Process } from './process.ts';

export const DEMO_BOT = 'demo';

export const DEMO_ADVICE = `This is the demo bot, wired to a sample orders server and Errand's docs. With no model, try:
  How do I connect Slack?
  /errand run list_orders
  /errand run refund_order id=1001 amount=20`;

const FIXED = "The demo's settings are fixed. To change your own, leave with Ctrl-D and use `errand chat main`.";

/** A core whose only bot is the demo. Its settings live in this process alone, so nothing else can see or export them. */
export async function withDemo(core: Core, { cleanup }: Process): Promise<Core> {
  const { url } = cleanup.add(await startOrdersServer({}));
  const reads = { confirm: false, readOnly: true };
  const document: SettingsDocument = {
    servers: { 'sample-orders': { url, protocol: 'mcp' } },
    bots: {
      [DEMO_BOT]: {
        instructions:
          'Help a support team with orders, and answer questions about Errand. Look an order up before you refund it.',
        tools: {
          'sample-orders/list_orders': { ...reads, status: 'Listing the orders' },
          'sample-orders/get_order': { ...reads, status: 'Looking up the order' },
          'sample-orders/refund_order': { status: 'Refunding the order' },
        },
      },
    },
  };
  const demo = validateSettings(document);

  const { guarded } = cleanup.add(createOutbound({ allowHosts: [new URL(url).hostname] }));
  const toolbox = cleanup.add(createToolbox({ ...core, signals: core.session, fetch: guarded }));
  await toolbox.refresh(demo);
  // A change would reach the real settings, unseen here, and `admin add` would even end the claim code.
  const refuse = () => Promise.reject(new UserError(FIXED));
  const settings: SettingsStore = {
    known: () => demo,
    current: async () => demo,
    document: async () => structuredClone(document),
    change: refuse,
    applyFile: refuse,
  };
  return { ...core, toolbox, settings, knowledge: ownDocs() };
}

function ownDocs(): Knowledge {
  const folder = join(createRequire(import.meta.url).resolve('#package'), '../docs');
  const load = async () => (await import('../../src/knowledge/folder-knowledge.ts')).indexFolder(folder);
  let loading: ReturnType<typeof load> | undefined;
  return {
    has: async () => true,
    async search(_bot, query, limit) {
      loading ??= load();
      return (await loading)(query, limit);
    },
  };
}
