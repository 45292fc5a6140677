import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { createHost } from '../channel/create-host.ts';
import type { Core } from '../core.ts';
import { statement } from '../store/database.ts';
import { LOCKS } from '../store/session.ts';
import { readBody } from './body.ts';
import { formRoutes } from './forms.ts';

export type App = Hono<{ Bindings: HttpBindings }>;

const ABSENT_ROLES = statement<{ role: string }>(
  'absent-roles',
  `SELECT role FROM unnest($1::text[]) role WHERE NOT EXISTS (
     SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted AND classid = ${LOCKS.role}
       AND objid = hashtext(role)::oid AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
   )`,
);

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
    const absent = await core.database.run(ABSENT_ROLES, ['adapters', 'workers']);
    if (absent.length === 0) return context.text('ready');
    return context.text(`Waiting for ${absent.map(({ role }) => role).join(' and ')}`, 503);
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
