import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { isAdmin } from '../access/people.ts';
import type { Core } from '../core.ts';
import { audit } from '../store/audit.ts';
import { hashOf, randomToken } from '../support/token.ts';
import type { Viewer } from './command.ts';

const COOKIE = 'errand_console';
export const SESSION_HOURS = 12;

/** Where a browser finds the console. A proxy may put a path of its own before it. */
export const baseOf = ({ web }: Core): string => new URL(`${web.url}/console/`).pathname;

const noteOf = (token = '') => `console:${hashOf(token)}`;

const cookieOf = (core: Core) =>
  ({ path: baseOf(core), httpOnly: true, sameSite: 'Strict', secure: core.web.url.startsWith('https:') }) as const;

const mayView = async (core: Core, viewer: Viewer) =>
  viewer.isOperator || isAdmin(core, await core.settings.current(), viewer.id);

/** False if they have stopped being an admin since they asked for the link. */
export async function signIn(context: Context, core: Core, viewer: Viewer): Promise<boolean> {
  if (!(await mayView(core, viewer))) return false;
  const token = randomToken();
  await audit(core.database, viewer.id, 'console.signed-in');
  await core.notes.set(noteOf(token), viewer, SESSION_HOURS * 3_600_000);
  setCookie(context, COOKIE, token, { ...cookieOf(core), maxAge: SESSION_HOURS * 3600 });
  return true;
}

export async function signOut(context: Context, core: Core): Promise<void> {
  await core.notes.take(noteOf(deleteCookie(context, COOKIE, cookieOf(core))));
}

/** Asked on every request, so that a removed admin is signed out at their next one. */
export async function viewerOf(context: Context, core: Core): Promise<Viewer | undefined> {
  const viewer = await core.notes.get<Viewer>(noteOf(getCookie(context, COOKIE)));
  if (!viewer || (await mayView(core, viewer))) return viewer;
  await signOut(context, core);
  return undefined;
}
