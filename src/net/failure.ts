import { messageOf, UserError } from '../support/errors.ts';

/** A rule of the outbound client stopped the request or its response. */
export class Blocked extends UserError {}

/** The AI SDK keeps only a failure's cause, so the way back is kept here. */
const byCause = new WeakMap<object, FetchFailure>();

/** Has the type, message and `cause` of the standard fetch's failure, which libraries look for. */
export class FetchFailure extends TypeError {
  readonly host: string;
  /** Whether any of the request was written to a socket. */
  readonly sent: boolean;

  constructor(url: URL, sent: boolean, cause: unknown) {
    super('fetch failed', { cause });
    this.host = url.host;
    this.sent = sent;
    // Requests can share a cause, and then the one that was sent counts.
    if (cause instanceof Error && !byCause.get(cause)?.sent) byCause.set(cause, this);
  }
}

/** Libraries wrap the failure in errors of their own: Slack's as `original`, grammY's as `error`. */
function fetchFailureIn(error: unknown): FetchFailure | undefined {
  if (error instanceof FetchFailure) return error;
  if (!(error instanceof Error)) return undefined;
  const wrapper: Error & { original?: unknown; error?: unknown } = error;
  return byCause.get(error) ?? fetchFailureIn(wrapper.cause ?? wrapper.original ?? wrapper.error);
}

/** True when the request surely never left: a blocked address, or a failure of DNS, connecting or TLS. */
export const neverSent = (error: unknown): boolean => fetchFailureIn(error)?.sent === false;

const ADVICE: [code: RegExp, sentence: (host: string, code: string) => string][] = [
  [/^(ENOTFOUND|EAI_)/, (host) => `The name ${host} was not found. Check the address for a typing mistake.`],
  [/^ECONNREFUSED/, (host) => `${host} refused the connection. Check that the server is running on that port.`],
  [
    /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/,
    (host, code) =>
      `The TLS certificate of ${host} is not trusted (${code}). Renew it, or name its authority in NODE_EXTRA_CA_CERTS.`,
  ],
  [/^ERR_(SSL|TLS)|^EPROTO/, (host) => `TLS with ${host} failed. Check that it serves HTTPS on that port.`],
  [
    /CONNECT_TIMEOUT|^ETIMEDOUT|UNREACH/,
    (host) => `${host} could not be reached. Check the address, and any firewall on the way.`,
  ],
  [/TIMEOUT/, (host) => `${host} stopped answering. Try again later.`],
  [/^(ECONNRESET|EPIPE|UND_ERR_SOCKET)/, (host) => `The connection to ${host} broke. Check the server's log.`],
];

/** Says what went wrong and what to do. Of the URL it names only the host, since a path or query can hold a secret. */
export function explainFailure(error: unknown): string {
  const failure = fetchFailureIn(error);
  if (!failure) {
    const timedOut = error instanceof Error && error.name === 'TimeoutError';
    return timedOut ? 'The server did not answer in time. Try again later.' : messageOf(error);
  }
  const { host, cause } = failure;
  if (cause instanceof Blocked) return cause.message;
  const code = cause instanceof Error && 'code' in cause ? String(cause.code) : '';
  const advice = ADVICE.find(([pattern]) => pattern.test(code))?.[1];
  return advice?.(host, code) ?? `The request to ${host} failed: ${messageOf(cause)}`;
}
