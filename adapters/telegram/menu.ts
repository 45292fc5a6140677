import { ignoreRefusal } from '../../src/channel/send-error.ts';
import type { Client } from './client.ts';

const GROUPS = { type: 'all_group_chats' } as const;
const ASK = { command: 'ask', description: 'Ask me something' };
const PRIVATE_COMMANDS = [
  { command: 'errand', description: 'Run a command, such as /errand help' },
  { command: 'help', description: 'See what I can do' },
];

/** Fills the menu that opens on `/`. In a group, an ephemeral command is hidden from the other members. */
export async function publishMenu({ api, log }: Client): Promise<void> {
  const hidden = PRIVATE_COMMANDS.map((command) => ({ ...command, is_ephemeral: true }));
  await Promise.all([
    api.setMyCommands({ scope: { type: 'all_private_chats' }, commands: PRIVATE_COMMANDS }),
    api.setMyCommands({ scope: GROUPS, commands: [ASK, ...hidden] }),
  ]).catch((error) => log.warn({ error }, 'Could not publish the command menu on Telegram'));
}

/**
 * A Bot API server ignores parameters that it does not know, so an older one would show an ephemeral message to the
 * whole group. It also forgets the ephemeral flag in the menu, which gives it away.
 */
export async function knowsEphemeralMessages({ api }: Client): Promise<boolean> {
  const commands = await api.getMyCommands({ scope: GROUPS }).catch(ignoreRefusal);
  return commands?.some((command) => command.is_ephemeral) ?? false;
}
