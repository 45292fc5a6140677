import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { ANSWER_VERB } from '../tools/ask.ts';
import { serversIn } from '../tools/server.ts';
import { connectAccount, disconnectAccount, listAccounts, pressConnect, submitKey } from './commands.ts';
import { KEY_VERB } from './connect.ts';
import { disconnect } from './disconnect.ts';
import { CONNECT_VERB } from './keyring.ts';
import { answerQuestion, REPLY_VERB, showQuestion } from './questions.ts';
import { rotateSecrets } from './rotate-command.ts';

/** An account goes with its server's name and address, so that it does not come back if they do. */
async function dropOrphans({ database, settings }: Core): Promise<void> {
  const connectedAt = { lt: new Date() };
  const notIn = serversIn(await settings.current()).map(({ id }) => id);
  await database.prisma.account.deleteMany({ where: { serverId: { notIn }, connectedAt } });
}

export const accountsFeature: Feature = {
  commands: [listAccounts, connectAccount, disconnectAccount, rotateSecrets],
  actions: {
    [CONNECT_VERB]: pressConnect,
    [KEY_VERB]: submitKey,
    [ANSWER_VERB]: showQuestion,
    [REPLY_VERB]: answerQuestion,
  },
  routes: async (app, core) => (await import('./pages.ts')).accountRoutes(app, core),

  async work(core, signal) {
    const tidy = async () => {
      if (signal.aborted) return;
      await dropOrphans(core).catch((error) =>
        core.log.warn({ error }, 'Could not drop the accounts of removed servers'),
      );
    };
    core.session.on('settings', () => void tidy());
    await tidy();
  },

  async removePerson(core, people) {
    const { deleted, revoked } = await disconnect(core, people);
    const shared = await core.database.prisma.account.findMany({ where: { connectedBy: { in: people } } });
    const kept = serversIn(core.settings.known()).filter(({ id }) => shared.some(({ serverId }) => serverId === id));
    return [
      `Accounts on tool servers disconnected: ${deleted}`,
      ...(revoked < deleted ? [`Of those, still to be revoked at their services: ${deleted - revoked}`] : []),
      ...kept.map(
        ({ name }) => `The shared account on ${name}, which they connected, stays. Disconnect it if it is theirs.`,
      ),
    ];
  },
};
