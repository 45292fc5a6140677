import { type Grant, hasAccounts } from '../accounts/account.ts';
import { keysIn } from '../settings/address-keys.ts';
import type { ServerSettings } from '../settings/schema.ts';
import { lacksKey } from '../settings/secrets.ts';
import { UserError } from '../support/errors.ts';

/** Takes a server's secrets out of a text. */
export type Redact = (text: string) => string;

export type Credential = {
  /** Calls share a connection only when this is the same. */
  key: string;
  headers: Record<string, string>;
  redact: Redact;
};

/** Anything shorter is a placeholder, and taking it out would wreck ordinary words. */
const MIN_SECRET_CHARS = 4;
/** As in `Token abc123`, where a server may echo the second word alone. */
const AUTH_SCHEME = /^\w+ +/;

/** Why nobody can call this server as it is set up, if that is so. */
export function credentialProblem(server: ServerSettings): string | undefined {
  if (lacksKey(server.url)) return 'The key is missing from its address. Set its url again, in full.';
  if (server.auth.type === 'none' || hasAccounts(server) || sharedKeyOf(server)) return undefined;
  return "It has no key. Add one to the server's auth setting.";
}

function sharedKeyOf({ auth }: ServerSettings): string | undefined {
  if (auth.type === 'none' || auth.type === 'oauth' || auth.account === 'personal') return undefined;
  return auth.type === 'bearer' ? auth.token : auth.value;
}

/** With no grant, a server that has accounts is spoken to anonymously. */
export function credentialOf(server: ServerSettings, grant?: Grant): Credential {
  const problem = credentialProblem(server);
  if (problem) throw new UserError(problem);
  const { auth } = server;
  const token = grant?.token ?? sharedKeyOf(server);
  const headers: Credential['headers'] = {};
  if (token && auth.type === 'header') headers[auth.name] = token;
  else if (token) headers.authorization = `Bearer ${token}`;

  const { renewal, authority } = grant ?? {};
  const redact = redactorFor(
    server,
    token?.replace(AUTH_SCHEME, ''),
    renewal?.refreshToken,
    authority?.client.client_secret,
  );
  return { key: JSON.stringify(headers), headers, redact };
}

/** Knows the secrets in the server's address and OAuth client, besides those that it is given. */
export function redactorFor({ url, auth }: ServerSettings, ...secrets: (string | undefined)[]): Redact {
  const all = [...secrets, auth.type === 'oauth' ? auth.clientSecret : undefined, ...keysIn(url)];
  return redactor(all.flatMap((secret) => secret ?? []));
}

function redactor(secrets: string[]): Redact {
  const spellings = secrets
    .filter((secret) => secret.length >= MIN_SECRET_CHARS)
    .flatMap((secret) => {
      const inJson = JSON.stringify(secret).slice(1, -1);
      return [secret, inJson, inJson.replaceAll('/', '\\/'), encodeURIComponent(secret)];
    });
  const longestFirst = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((rest, secret) => rest.replaceAll(secret, '[secret]'), text);
}
