import { runAction } from '../commands/actions.ts';
import { commandSummaries, runCommand, suggest } from '../commands/run-command.ts';
import { stopTurns } from '../conversation/stop.ts';
import type { Core } from '../core.ts';
import { removePerson } from '../people/remove.ts';
import { exclusively } from '../store/exclusively.ts';
import { directConversations, moveChat, recentConversations } from './chats.ts';
import type { Host } from './host.ts';
import { receive } from './inbox.ts';
import { adoptStrayCard } from './stray-card.ts';

/** The core as one platform's adapter sees it. */
export const createHost = (core: Core, platform: string): Host => ({
  receive: (message) => receive(core, message),
  async click(click) {
    await adoptStrayCard(core, click);
    return runAction(core, click);
  },
  submit: (submission) => runAction(core, submission),
  command: (request) => runCommand(core, request),
  stop: async (interaction) => void (await stopTurns(core, interaction)),
  personLeft: (person) => removePerson(core, person, platform).then(() => {}),
  commands: () => commandSummaries(core),
  suggest: (request) => suggest(core, request),
  recentConversations: (limit) => recentConversations(core, platform, limit),
  directConversations: () => directConversations(core, platform),
  moveChat: (from, to) => moveChat(core, from, to),
  exclusively: (name, signal, work) => exclusively(core, `${platform}:${name}`, signal, work),
  notes: {
    get: (key) => core.notes.get(`${platform}:${key}`),
    set: (key, value, lifetimeMs) => core.notes.set(`${platform}:${key}`, value, lifetimeMs),
  },
});
