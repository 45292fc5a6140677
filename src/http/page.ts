import { createHash } from 'node:crypto';
import type { Context } from 'hono';
import { html, raw } from 'hono/html';
import type { HtmlEscapedString } from 'hono/utils/html';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { STYLE } from './style.ts';

/** What the `html` tag gives. It escapes everything that is put into it. */
export type Html = HtmlEscapedString | Promise<HtmlEscapedString>;

const LOGO =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" aria-hidden="true"><rect width="24" height="24" rx="7" fill="#4f5bd5"/><path d="m6.5 12.5 4 4 7-8.5" fill="none" stroke="#fff" stroke-width="2.5" stroke-linecap="round" stroke-linejoin="round"/></svg>';

export const BRAND = html`<span class="brand">${raw(LOGO)}Errand</span>`;

const allowing = (source: string) => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/**
 * Serves whole documents that load nothing: their one style and one script are inline, and only those may run.
 * An address may be a secret, and a page may ask for one, so none is cached, framed or passed on.
 */
export function documents({ style, script, policy }: { style: string; script?: string; policy: string }) {
  const scripts = script ? allowing(script) : "'none'";
  const headers = {
    'cache-control': 'no-store',
    'referrer-policy': 'same-origin',
    'x-content-type-options': 'nosniff',
    'content-security-policy': `default-src 'none'; style-src ${allowing(style)}; script-src ${scripts}; img-src data:; frame-ancestors 'none'; ${policy}`,
  };
  return (context: Context, parts: { title: string; base?: string; body: Html }, status: ContentfulStatusCode) =>
    context.html(
      html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>${parts.title} · Errand</title>${parts.base && html`<base href="${parts.base}">`}
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(LOGO)}">
<style>${raw(style)}</style>${script && html`<script type="module">${raw(script)}</script>`}
</head>
<body>${parts.body}</body>
</html>`,
      status,
      headers,
    );
}

// No `form-action`, since a sign-in's form leads on to another host.
const serve = documents({ style: STYLE, policy: "base-uri 'none'" });

/** A small page that stands alone: a form, a sign-in or a result. */
export const page = (context: Context, title: string, body: Html, status: ContentfulStatusCode = 200) =>
  serve(context, { title, body: html`<main class="sheet">${BRAND}<h1>${title}</h1>${body}</main>` }, status);

export const spentLinkPage = (context: Context) =>
  page(
    context,
    'This link no longer works',
    html`<p>It was used already, or it has expired. Ask for a new one in your chat.</p>`,
    410,
  );
