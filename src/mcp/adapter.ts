import { EventEmitter } from 'node:events';
import type { Adapter } from '../channel/adapter.ts';
import type { Place } from '../channel/message.ts';

/** Emits a chat's id when a turn in this process has spoken there, or `unheard` with it when nobody here waits for it. */
export const speech = new EventEmitter().setMaxListeners(0);

/** The channel of assistants that ask a bot over MCP. They read a turn's answer from its row, so a send is only a hint. */
export const mcpAdapter: Adapter<null> = {
  platform: 'mcp',
  // Whoever gets as far as a turn has passed the endpoint's own access check.
  homeSpace: 'mcp:callers',
  lookUp: async () => ({ member: true }),
  render: () => [null],
  send: async ({ chat }) => void (speech.emit(chat) || speech.emit('unheard', chat)),
  sendCard: async (_to, _card, { key }) => key,
  editCard: async () => {},
  sendFile: async () => {},
  directAddress: async (person) => ({ platform: 'mcp', chat: person }),
};

export const mcpPlace = (bot: string, chat = ''): Place => ({
  conversation: `mcp:${chat}`,
  channel: `mcp:${bot}`,
  remote: true,
  replyTo: { platform: 'mcp', chat },
});
