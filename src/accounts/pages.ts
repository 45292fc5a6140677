// The way through the browser: Errand's page that says whom the account is for, the issuer's pages, and the callback.
import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { html } from 'hono/html';
import type { Core } from '../core.ts';
import type { App } from '../http/app.ts';
import { markdownToHtml } from '../http/markdown.ts';
import { page, spentLinkPage } from '../http/page.ts';
import { sentenceToMarkdown } from '../markdown/sentence.ts';
import { UserError } from '../support/errors.ts';
import { randomToken } from '../support/token.ts';
import { digest } from '../tools/definition.ts';
import { SHARED } from './account.ts';
import { checkTicket, connect, signInLinks, type Ticket } from './connect.ts';
import type { Pending } from './oauth.ts';
import { beginSignIn, CALLBACK_PATH, CLIENT_DOCUMENT_PATH, finishSignIn, identityAt } from './sign-in.ts';

/** `browser` is also in a cookie of the browser in which someone agreed. */
type Begun = { ticket: Ticket; pending: Pending; browser: string };

const SIGN_IN_SECONDS = 15 * 60;
const noteOf = (state: string) => `sign-in:${digest(state)}`;
const cookieOf = (state: string) => `errand-connect-${digest(state)}`;

const sentenceHtml = (sentence: string) => html`${markdownToHtml(sentenceToMarkdown(sentence))}`;

class Spent extends Error {}

function unspent<T>(found: T | undefined): T {
  if (found) return found;
  throw new Spent();
}

export function accountRoutes(app: App, core: Core): void {
  const { origin, protocol } = new URL(core.web.url);

  /** Shows a mistake as a page, and lets no other site press a button of ours. */
  const step = (handle: (context: Context) => Promise<Response>) => async (context: Context) => {
    try {
      if (context.req.method === 'POST' && (context.req.header('origin') ?? origin) !== origin) {
        throw new UserError('This came from another site. Open the link from your chat.');
      }
      return await handle(context);
    } catch (error) {
      if (error instanceof Spent) return spentLinkPage(context);
      if (!(error instanceof UserError)) throw error;
      return page(context, 'That did not work', sentenceHtml(error.message), 400);
    }
  };

  /** A link can be passed on, so whoever holds it is told who will act with their account. */
  async function askToAgree(context: Context, ticket: Ticket) {
    const { name, server } = await checkTicket(core, ticket);
    const { person, owner } = ticket;
    const who = person.name ? `${person.name} (${person.id})` : person.id;
    const users = owner === SHARED ? 'everyone who may use its tools' : who;
    return page(
      context,
      `Connect ${name}`,
      html`<p>This lets <strong>${users}</strong> act through Errand with the account that you sign in with at ${new URL(server.url).host}.</p>
<p>If you are not ${who}, or someone sent you this link, close this page.</p>
<form method="post"><button>I am ${who}: continue</button></form>`,
    );
  }

  async function begin(context: Context) {
    const ticket = unspent(await signInLinks.spend(core, context.req.param('token') ?? ''));
    const [state, browser] = [randomToken(), randomToken()];
    const { url, pending } = await beginSignIn(core, await checkTicket(core, ticket), ticket.owner, state);
    await core.notes.set(noteOf(state), { ticket, pending, browser } satisfies Begun, SIGN_IN_SECONDS * 1000);
    const secure = protocol === 'https:';
    setCookie(context, cookieOf(state), browser, { httpOnly: true, secure, sameSite: 'Lax', maxAge: SIGN_IN_SECONDS });
    context.header('referrer-policy', 'no-referrer');
    return context.redirect(url, 303);
  }

  async function finish(context: Context) {
    const query = new URL(context.req.url).searchParams;
    const state = query.get('state') ?? '';
    const { ticket, pending, browser } = unspent(await core.notes.get<Begun>(noteOf(state)));
    // The issuer's address can be passed on too, and then this browser has not seen whom the account is for.
    const hasAgreed = context.req.method === 'POST' || getCookie(context, cookieOf(state)) === browser;
    if (!hasAgreed && query.has('code')) return askToAgree(context, ticket);

    unspent(await core.notes.take(noteOf(state)));
    deleteCookie(context, cookieOf(state));
    const named = await checkTicket(core, ticket);
    const grant = await finishSignIn(core, named, pending, query);
    const sentence = await connect(core, named, ticket.owner, ticket.person.id, grant, ticket.issuedAt);
    return page(context, 'Signed in', sentenceHtml(`${sentence} You can close this page and go back to your chat.`));
  }

  app.get(
    signInLinks.path,
    step(async (context) =>
      askToAgree(context, unspent(await signInLinks.peek(core, context.req.param('token') ?? ''))),
    ),
  );
  app.post(signInLinks.path, step(begin));
  app.on(['GET', 'POST'], CALLBACK_PATH, step(finish));

  const { metadata, documentUrl } = identityAt(core.web);
  const document = { ...metadata, client_id: documentUrl, token_endpoint_auth_method: 'none' };
  if (documentUrl) app.get(CLIENT_DOCUMENT_PATH, (context) => context.json(document));
}
