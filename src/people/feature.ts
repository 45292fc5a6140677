import type { Feature } from '../feature.ts';
import { confirmErasure, personCommands } from './commands.ts';
import { linkActions } from './link.ts';

export const peopleFeature: Feature = {
  commands: personCommands,
  actions: { ...linkActions, 'erase-person': confirmErasure },
};
