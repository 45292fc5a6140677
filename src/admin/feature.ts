import type { Feature } from '../feature.ts';
import { spaceCommands } from './space.ts';

export const adminFeature: Feature = { commands: [...spaceCommands] };
