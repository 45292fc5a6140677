import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import { csrf } from 'hono/csrf';
import { html } from 'hono/html';
import type { Core } from '../core.ts';
import type { App } from '../http/app.ts';
import { readBody } from '../http/body.ts';
import { sentenceToHtml } from '../http/markdown.ts';
import { page, spentLinkPage } from '../http/page.ts';
import { describePerson } from '../reports/format.ts';
import { clean } from '../store/clean.ts';
import { UserError } from '../support/errors.ts';
import { audit, auditFile } from './audit.ts';
import { botPage, bots } from './bots.ts';
import { signInLinks } from './command.ts';
import { conversations } from './conversations.ts';
import { knowledge } from './knowledge.ts';
import { show } from './layout.ts';
import { mcp } from './mcp.ts';
import { overview } from './overview.ts';
import { requests } from './requests.ts';
import { baseOf, SESSION_HOURS, signIn, signOut, viewerOf } from './session.ts';
import { savePicks, toolPicker } from './tool-picker.ts';
import { transcript } from './transcript.ts';
import { linkTo, type View, type Visit } from './visit.ts';

type Exchange = Context<{ Bindings: HttpBindings }>;

const HOW_TO_SIGN_IN = html`<p>The console is for Errand's admins. To get a sign-in link, type <code>/errand console</code> in your chat, or run <code>errand console</code> in a shell.</p>`;

export function consoleRoutes(app: App, core: Core): void {
  const goTo = (context: Context, path: string) => context.redirect(baseOf(core) + path, 303);
  // A proxy may change the Host header, so a form must come from the address that links are made with.
  app.use('/console/*', csrf({ origin: new URL(core.web.url).origin }));
  // The root too, since that is the address which a start prints.
  for (const path of ['/', '/console', '/console/']) app.get(path, (context) => goTo(context, 'overview'));

  app.get(signInLinks.path, async (context) => {
    const viewer = await signInLinks.peek(core, context.req.param('token'));
    if (!viewer) return spentLinkPage(context);
    const form = html`<p>You will be signed in as <b>${describePerson(viewer.id, viewer.name)}</b> for ${SESSION_HOURS} hours.</p><form method="post"><button>Sign in</button></form>`;
    return page(context, 'Sign in to the console', form);
  });
  app.post(signInLinks.path, async (context) => {
    const viewer = await signInLinks.spend(core, context.req.param('token'));
    return viewer && (await signIn(context, core, viewer)) ? goTo(context, 'overview') : spentLinkPage(context);
  });
  app.post('/console/sign-out', async (context) => {
    await signOut(context, core);
    return goTo(context, 'overview');
  });

  const pages: Record<string, Handler> = {
    overview: async (visit) => overview(visit, await app.request('/readyz')),
    conversations,
    'conversations/read': transcript,
    requests,
    audit,
    'audit/export': auditFile,
    bots,
    'bots/:bot/tools': botPage('tools', toolPicker),
    'bots/:bot/knowledge': botPage('knowledge', knowledge),
    'bots/:bot/mcp': botPage('mcp', mcp),
  };
  for (const [path, handle] of Object.entries(pages)) app.get(`/console/${path}`, forAdmins(core, handle));
  app.post(
    '/console/bots/:bot/tools',
    forAdmins(core, async (visit, context) => {
      const { bot = '' } = visit.query;
      const saved = await savePicks(visit, bot, new URLSearchParams(await readBody(context.env.incoming)));
      return goTo(context, linkTo(`bots/${encodeURIComponent(bot)}/tools`, { saved }));
    }),
  );
}

type Handler = (visit: Visit, context: Exchange) => Promise<View | Response> | Response;

/** Nothing reaches a handler without a current admin. A mistake of theirs is shown as a page. */
const forAdmins = (core: Core, handle: Handler) => async (context: Exchange) => {
  const viewer = await viewerOf(context, core);
  if (!viewer) return page(context, 'You are signed out', HOW_TO_SIGN_IN, 401);
  const given = Object.entries({ ...context.req.query(), ...context.req.param() });
  const query = Object.fromEntries(
    given.filter(([, value]) => value.trim()).map(([name, value]) => [name, clean(value.trim())]),
  );
  const visit = { core, viewer, query, settings: await core.settings.current() };
  try {
    const result = await handle(visit, context);
    return result instanceof Response ? result : show(context, visit, result);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const body = html`<div class="notice bad" role="alert">${sentenceToHtml(error.message)}</div><p class="quiet">Nothing was changed. Go back to correct it.</p>`;
    return show(context, visit, { title: 'That did not work', body }, 400);
  }
};
