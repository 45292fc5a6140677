import { z } from 'zod';
import type { Core } from '../../core.ts';
import { explainFailure } from '../../net/outbound.ts';
import { describeMistake, mistakesOf } from '../../settings/validate.ts';
import { UserError } from '../../support/errors.ts';
import { cut } from '../../support/text.ts';

const MAX_DOCUMENT_BYTES = 64_000;
const DOCUMENT_TIMEOUT_MS = 5000;
/** They travel inside the client's id, which must fit in a URL. */
const MAX_REDIRECT_CHARACTERS = 2000;
const MAX_NAME_CHARACTERS = 60;

const LOOPBACK_PORT = /^(http:\/\/(?:localhost|127\.0\.0\.1|\[::1\]))(?::\d+)?(?=[/?]|$)/;
const BROWSER_SCHEME = /^(https?|wss?|ftp|file|data|blob|about|javascript|vbscript):$/;

function isSafeRedirect(uri: string): boolean {
  if (!URL.canParse(uri) || !/^[!-~]+$/.test(uri) || uri.includes('#')) return false;
  const { protocol, username, password } = new URL(uri);
  return !username && !password && (protocol === 'https:' || LOOPBACK_PORT.test(uri) || !BROWSER_SCHEME.test(protocol));
}

const clientSchema = z.object({
  client_name: z
    .string()
    .default('An unnamed app')
    .transform((name) => cut(name.replace(/[\p{C}\s]+/gu, ' ').trim(), MAX_NAME_CHARACTERS)),
  redirect_uris: z
    .array(z.string().refine(isSafeRedirect, "use HTTPS, HTTP on localhost, or an app's own scheme"))
    .min(1)
    .refine(
      (uris) => uris.join().length <= MAX_REDIRECT_CHARACTERS,
      `use at most ${MAX_REDIRECT_CHARACTERS} characters`,
    ),
});

const documentSchema = clientSchema.extend({ client_id: z.string() });

export type Client = z.output<typeof documentSchema>;

function parse<Schema extends z.ZodType>(schema: Schema, json: string): z.output<Schema> {
  try {
    return schema.parse(JSON.parse(json));
  } catch (error) {
    const [mistake] =
      error instanceof z.ZodError ? error.issues.flatMap(mistakesOf).map(describeMistake) : ['it is not JSON'];
    throw new UserError(`The app's metadata is not valid: ${mistake}.`);
  }
}

/** RFC 7591. The id is the registration itself, sealed, so registering stores nothing and cannot fill the database. */
export function registerClient({ vault }: Core, json: string): Client {
  const client = parse(clientSchema, json);
  return { ...client, client_id: vault.seal(JSON.stringify(client)) };
}

/** A registered client, or one whose id is the address of its metadata document. */
export async function findClient(core: Core, id: string): Promise<Client> {
  if (/^https?:\/\//.test(id)) {
    const client = parse(documentSchema, await fetchDocument(core, id));
    if (client.client_id !== id) throw new UserError("The app's metadata names another client_id.");
    return client;
  }
  try {
    return { ...parse(clientSchema, core.vault.open(id)), client_id: id };
  } catch {
    throw new UserError('This app is not registered here. Remove the connection in the app, and add it again.');
  }
}

async function fetchDocument({ outbound, log }: Core, url: string): Promise<string> {
  try {
    const signal = AbortSignal.timeout(DOCUMENT_TIMEOUT_MS);
    const { ok, status, body } = await outbound.guarded(url, { redirect: 'error', signal });
    let document = Buffer.alloc(0);
    for await (const chunk of body ?? []) {
      document = Buffer.concat([document, chunk]);
      if (document.length > MAX_DOCUMENT_BYTES) throw new UserError(`It is larger than ${MAX_DOCUMENT_BYTES} bytes.`);
    }
    if (!ok) throw new UserError(`Its server answered ${status}.`);
    return String(document);
  } catch (error) {
    // The cause could tell a stranger about the network that Errand is in.
    log.warn({ reason: explainFailure(error) }, "Could not read an OAuth client's metadata");
    throw new UserError("The app's metadata could not be read from its client_id. Errand's log has the cause.");
  }
}

/** An app on the person's own machine listens on whichever port is free (RFC 8252). */
export const mayRedirect = ({ redirect_uris }: Client, uri: string): boolean =>
  redirect_uris.some((known) => known.replace(LOOPBACK_PORT, '$1') === uri.replace(LOOPBACK_PORT, '$1'));

/** Where a sign-in is handed over, in words that a person can check. */
export function redirectHostOf(uri: string): string {
  const { protocol, hostname } = new URL(uri);
  return /^https?:$/.test(protocol) ? hostname : `${protocol}//${hostname}`;
}
