import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { createHost } from '../channel/create-host.ts';
import type { Core } from '../core.ts';
import { absentRoles } from '../operations/processes.ts';
import { readBody } from './body.ts';
import { formRoutes } from './forms.ts';

export type App = Hono<{ Bindings: HttpBindings }>;

/** Everything that the HTTP role serves. */
export async function createApp(core: Core): Promise<App> {
  const app: App = new Hono();
  app.onError((error, context) => {
    if (error instanceof HTTPException) return error.getResponse();
    core.log.error({ error, route: context.req.routePath }, 'A request failed');
    return context.text('Errand could not handle this now. Try again.', 503);
  });

  app.get('/healthz', (context) => context.text('ok'));
  app.get('/readyz', async (context) => {
    const absent = await absentRoles(core.database, ['adapters', 'workers']);
    if (absent.length === 0) return context.text('ready');
    return context.text(`Waiting for ${absent.join(' and ')}`, 503);
  });

  for (const { platform, webhook } of core.adapters.values()) {
    if (!webhook) continue;
    const host = createHost(core, platform);
    app.post(webhook.path, async (context) => {
      const request = {
        header: (name: string) => context.req.header(name),
        body: await readBody(context.env.incoming),
      };
      const { status, json } = await webhook.handle(request, host);
      const code = status as ContentfulStatusCode;
      return json === undefined ? context.body(null, code) : context.json(json as object, code);
    });
  }
  formRoutes(app, core);
  for (const feature of core.features) await feature.routes?.(app, core);
  return app;
}
