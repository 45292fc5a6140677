import type { ServerSettings } from '../settings/schema.ts';
import { UserError } from '../support/errors.ts';

/** Takes a server's secrets out of a text. */
export type Redact = (text: string) => string;

export type Credential = {
  /** Calls share a connection only when this is the same. */
  key: string;
  headers: Record<string, string>;
  redact: Redact;
};

const SECRET_PARAMETER = /key|token|secret|auth|sig|pass/i;
/** Anything shorter is a placeholder, and taking it out would wreck ordinary words. */
const MIN_SECRET_CHARS = 4;
/** As in `Token abc123`, where a server may echo the second word alone. */
const AUTH_SCHEME = /^\w+ +/;

/** Why nobody can call this server as it is set up, if that is so. */
export function credentialProblem({ auth }: ServerSettings): string | undefined {
  if (auth.type === 'none') return undefined;
  if (auth.type === 'oauth' || auth.account === 'personal') {
    return 'It needs a sign-in, which Errand does not support. Give it a shared bearer token or header.';
  }
  const secret = auth.type === 'bearer' ? auth.token : auth.value;
  return secret ? undefined : "It has no key. Add one to the server's auth setting.";
}

export function credentialOf(server: ServerSettings): Credential {
  const problem = credentialProblem(server);
  if (problem) throw new UserError(problem);
  const { auth, url } = server;
  const headers: Credential['headers'] = {};
  if (auth.type === 'bearer') headers.authorization = `Bearer ${auth.token}`;
  if (auth.type === 'header') headers[auth.name] = String(auth.value);

  const inHeaders = Object.values(headers).map((value) => value.replace(AUTH_SCHEME, ''));
  const inQuery = [...new URL(url).searchParams].filter(([name]) => SECRET_PARAMETER.test(name));
  const redact = redactor([...inHeaders, ...inQuery.map(([, value]) => value)]);
  return { key: JSON.stringify(headers), headers, redact };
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
