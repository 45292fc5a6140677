import type { Feature } from '../feature.ts';
import { echoRoute } from './echo.ts';
import { keepTidy } from './retention.ts';
import { retentionCommand } from './retention-command.ts';

export const operationsFeature: Feature = {
  commands: [retentionCommand],
  async routes(app, core) {
    echoRoute(app, core);
    const token = core.env.ERRAND_METRICS_TOKEN;
    if (token) (await import('./metrics/route.ts')).metricsRoute(app, core, token);
  },
  work: keepTidy,
};
