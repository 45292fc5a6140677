import type { Context } from 'hono';
import { html } from 'hono/html';
import type { HtmlEscapedString } from 'hono/utils/html';
import type { ContentfulStatusCode } from 'hono/utils/http-status';

/** What the `html` tag gives. It escapes everything that is put into it. */
export type Html = HtmlEscapedString | Promise<HtmlEscapedString>;

/** A page's address may be a secret, and it may ask for one, so it is not cached, framed or passed on. */
const HEADERS = {
  'cache-control': 'no-store',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'content-security-policy':
    "default-src 'none'; style-src 'self'; img-src 'self'; frame-ancestors 'none'; base-uri 'none'",
};

/** A small page that stands alone: a form, a sign-in or a result. */
export const page = (context: Context, title: string, body: Html, status: ContentfulStatusCode = 200) =>
  context.html(
    html`<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><title>${title} · Errand</title></head>
<body><main><h1>${title}</h1>${body}</main></body>
</html>`,
    status,
    HEADERS,
  );
