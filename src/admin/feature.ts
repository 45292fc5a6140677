import type { Feature } from '../feature.ts';
import { adminCommands } from './admins.ts';
import { botActions, botCommands } from './bot.ts';
import { botSettingActions, botSettingCommands } from './bot-settings.ts';
import { limitCommands } from './limit.ts';
import { pickActions } from './pick-tools.ts';
import { accept, announceChange, reviewActions } from './review.ts';
import { serverActions, serverCommands } from './server.ts';
import { wizardActions } from './server-wizard.ts';
import { spaceCommands } from './space.ts';
import { forAdmins } from './steps.ts';
import { toolActions, toolCommands } from './tool.ts';

export const adminFeature: Feature = {
  commands: [
    adminCommands,
    spaceCommands,
    serverCommands,
    toolCommands,
    accept,
    botCommands,
    botSettingCommands,
    limitCommands,
  ].flat(),
  actions: forAdmins({
    ...wizardActions,
    ...pickActions,
    ...serverActions,
    ...toolActions,
    ...reviewActions,
    ...botActions,
    ...botSettingActions,
  }),
  work: async (core) => core.toolbox.onChange((change) => announceChange(core, change)),
};
