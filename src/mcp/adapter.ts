import type { Adapter } from '../channel/adapter.ts';

/** The channel of assistants that ask a bot over MCP. They read a turn's answer from its row, so nothing is sent. */
export const mcpAdapter: Adapter<null> = {
  platform: 'mcp',
  // Whoever gets as far as a turn has passed the endpoint's own access check.
  homeSpace: 'mcp:callers',
  lookUp: async () => ({ member: true }),
  render: () => [],
  send: async () => {},
  sendCard: async (_to, _card, { key }) => key,
  editCard: async () => {},
  sendFile: async () => {},
  directAddress: async (person) => ({ platform: 'mcp', chat: person }),
};
