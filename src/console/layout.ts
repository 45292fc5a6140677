import type { Context } from 'hono';
import { html } from 'hono/html';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { BRAND, documents } from '../http/page.ts';
import { STYLE } from '../http/style.ts';
import { SCRIPT } from './script.ts';
import { baseOf } from './session.ts';
import { CONSOLE_STYLE } from './style.ts';
import type { View, Visit } from './visit.ts';

const SECTIONS = ['Overview', 'Conversations', 'Requests', 'Audit', 'Bots'];

const serve = documents({
  style: STYLE + CONSOLE_STYLE,
  script: SCRIPT,
  policy: "base-uri 'self'; form-action 'self'",
});

/** Every address in a page is relative to the console's base. */
export function show(context: Context, { core, viewer }: Visit, view: View, status: ContentfulStatusCode = 200) {
  const { pathname, search } = new URL(context.req.url);
  const here = pathname.replace(/^\/console\/+/, '');
  const links = SECTIONS.map((section) => {
    const path = section.toLowerCase();
    return html`<a href="${path}" aria-current="${here.startsWith(path) ? 'page' : 'false'}">${section}</a>`;
  });
  const body = html`
    <a class="skip button" href="./${here}${search}#content">Skip to the content</a>
    <header class="bar">
      ${BRAND}
      <nav aria-label="Console">${links}</nav>
      <form method="post" action="sign-out"><span class="quiet">${viewer.name ?? viewer.id}</span><button class="secondary">Sign out</button></form>
    </header>
    <main id="content"><div class="heading"><h1>${view.title}</h1>${view.aside}</div>${view.body}</main>`;
  return serve(context, { title: view.title, base: baseOf(core), body }, status);
}
