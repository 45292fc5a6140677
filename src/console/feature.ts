import type { Feature } from '../feature.ts';
import { consoleCommand } from './command.ts';

export const consoleFeature: Feature = {
  commands: [consoleCommand],
  routes: async (app, core) => (await import('./routes.ts')).consoleRoutes(app, core),
};
