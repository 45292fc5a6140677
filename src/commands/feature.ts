import { resend } from '../channel/set-aside.ts';
import type { Feature } from '../feature.ts';
import { claim } from './claim.ts';
import { mute, newConversation } from './conversation.ts';
import { help } from './help.ts';
import { run, runFromForm, tools } from './run.ts';

export const everydayFeature: Feature = {
  commands: [help, tools, run, newConversation, mute, claim],
  actions: { run: runFromForm, resend },
};
