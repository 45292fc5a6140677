import type { Feature } from '../feature.ts';
import { speech } from './adapter.ts';
import { keyCommand } from './commands/key.ts';
import { offerActions, offerCommands } from './commands/offer.ts';
import { openingActions, openingCommands } from './commands/opening.ts';
import { show } from './commands/show.ts';
import { signInActions, signInCommands } from './commands/sign-in.ts';

export const mcpFeature: Feature = {
  commands: [...openingCommands, show, keyCommand, ...offerCommands, ...signInCommands],
  actions: { ...openingActions, ...offerActions, ...signInActions },

  routes: async (app, core) => (await import('./routes.ts')).mcpRoutes(app, core),

  async work({ session }) {
    // The caller is waiting in another process, which finds the answer a little later if this is lost.
    speech.on('unheard', (chat) => void session.send('mcp-speech', chat).catch(() => {}));
  },

  async removePerson({ database: { prisma } }, accounts) {
    const signIns = await prisma.mcpSignIn.deleteMany({ where: { person: { in: accounts } } });
    const keys = await prisma.mcpKey.deleteMany({ where: { createdBy: { in: accounts } } });
    return [`MCP sign-ins ended: ${signIns.count}`, `MCP keys that they made, revoked: ${keys.count}`];
  },
};
