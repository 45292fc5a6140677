import { signInAt } from '../fakes/oauth-server.ts';

export const PUBLIC_URL = 'https://errand.example';

export const linkIn = ({ buttons }) => buttons.find(({ url }) => url).url;

/** One person's browser, for which Errand's public address leads to its local one. */
export function openBrowser(localUrl) {
  const cookies = [];

  async function visit(link, form, origin = PUBLIC_URL) {
    const response = await fetch(localUrl + link.slice(PUBLIC_URL.length), {
      redirect: 'manual',
      headers: { cookie: cookies.join('; '), ...(form && { origin }) },
      ...(form && { method: 'POST', body: new URLSearchParams(form) }),
    });
    cookies.push(...response.headers.getSetCookie().map((cookie) => cookie.split(';')[0]));
    return { status: response.status, text: await response.text(), location: response.headers.get('location') };
  }

  const signIn = async (link, user) => visit(await signInAt((await visit(link, {})).location, user));
  return { visit, signIn };
}
