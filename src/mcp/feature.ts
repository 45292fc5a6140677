import { once } from 'node:events';
import type { Feature } from '../feature.ts';
import { speech } from './adapter.ts';
import { keyCommand } from './commands/key.ts';
import { offerActions, offerCommands } from './commands/offer.ts';
import { openingActions, openingCommands } from './commands/opening.ts';
import { show } from './commands/show.ts';
import { signInActions, signInCommands } from './commands/sign-in.ts';
import { forgetDeletedBots } from './endpoints.ts';

export const mcpFeature: Feature = {
  commands: [...openingCommands, show, keyCommand, ...offerCommands, ...signInCommands],
  actions: { ...openingActions, ...offerActions, ...signInActions },

  routes: async (app, core) => (await import('./routes.ts')).mcpRoutes(app, core),

  async work(core, signal) {
    // The caller is waiting in another process, which finds the answer a little later if this is lost.
    const relay = (chat: string) => void core.session.send('mcp-speech', chat).catch(() => {});
    // Done early as well as on each visit, since the record of changes that it goes by is not kept for ever.
    const tidy = () =>
      void forgetDeletedBots(core).catch((error) => core.log.warn({ error }, 'Could not tidy MCP URLs'));
    speech.on('unheard', relay);
    core.session.on('settings', tidy);
    tidy();
    if (!signal.aborted) await once(signal, 'abort');
  },

  async removePerson({ database: { prisma } }, accounts) {
    const signIns = await prisma.mcpSignIn.deleteMany({ where: { person: { in: accounts } } });
    const keys = await prisma.mcpKey.deleteMany({ where: { createdBy: { in: accounts } } });
    return [`MCP sign-ins ended: ${signIns.count}`, `MCP keys that they made, revoked: ${keys.count}`];
  },
};
