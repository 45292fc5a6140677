import type { JsonObject } from '../support/json.ts';
import type { Credential } from './credential.ts';
import type { Definition } from './definition.ts';
import type { Answer, Inputs } from './question.ts';
import type { Protocol } from './tool.ts';

export type Endpoint = {
  url: string;
  credential: Credential;
  fetch: typeof fetch;
  /** The server said that its tools changed. */
  onToolsChanged?(): void;
  /** The SDK found fault with the server, and may quote it. */
  onWarning(detail: unknown): void;
};

export type CallOptions = {
  /** Carries the deadline as well as Stop. */
  signal: AbortSignal;
  onProgress(detail: string): void;
  /** The server asks something while the call is open. `withdrawn` aborts when it no longer wants the answer. */
  onQuestion(question: unknown, withdrawn: AbortSignal): Promise<Answer>;
  /** What the server asked for when this call was last made. */
  inputs?: Inputs;
};

/** One protocol's way to talk to one server with one credential. */
export interface Connection {
  list(signal: AbortSignal): Promise<unknown[]>;
  /** Gives a result in MCP's shape, or `InputRequired`. Throws a `ServerFailure` when the server answers with anything else. */
  call(tool: Definition, args: JsonObject, options: CallOptions): Promise<unknown>;
  /** Never throws. */
  close(): Promise<void>;
}

/** A request that failed for a reason other than the network. The message may quote the server, secrets and all. */
export class ServerFailure extends Error {
  /** The server turned the request away without acting on it. */
  readonly refused: boolean;
  readonly status?: number;
  /** Its `WWW-Authenticate` header. */
  readonly challenge?: string;

  constructor(message: string, refused: boolean, status?: number, challenge?: string) {
    super(message);
    this.refused = refused;
    this.status = status;
    this.challenge = challenge;
  }
}

/** Gateways also send these when they give up on a request that they have passed on. */
const GAVE_UP = new Set([408, 499]);

function adviceFor(status: number): string {
  if (status === 401) return 'The server refused the key, or needs one. Check its auth setting.';
  if (status === 403) return 'The server denied access. Check what its key is allowed to do.';
  if (status === 404 || status === 405) return 'The server has no such endpoint. Check its url and protocol settings.';
  if (status === 429) return 'The server is limiting requests. Try again later.';
  if (status < 400) return 'The server has moved. Set its url to the new address.';
  return status < 500 ? 'The server did not take the request.' : 'The server had an error. Check its log.';
}

export function httpFailure(status: number, body: string, headers?: Headers): ServerFailure {
  const refused = status >= 307 && status < 500 && !GAVE_UP.has(status);
  const isPage = body.trimStart().startsWith('<');
  const quoted = body.trim() && !isPage ? `: ${body.trim()}` : '.';
  const challenge = headers?.get('www-authenticate') ?? undefined;
  return new ServerFailure(`${adviceFor(status)} It answered HTTP ${status}${quoted}`, refused, status, challenge);
}

export const hasStatus = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof ServerFailure && statuses.includes(error.status ?? 0);

/** The 401 or 403 that an error is, or was caused by. */
export function denialIn(error: unknown): ServerFailure | undefined {
  if (error instanceof ServerFailure) return error.refused && hasStatus(error, 401, 403) ? error : undefined;
  return error instanceof Error ? denialIn(error.cause) : undefined;
}

/** MCP says 404 for a forgotten session. Servers also say 400 and 401. */
export const mayBeStale = (protocol: Protocol, error: unknown): boolean =>
  protocol === 'mcp' && hasStatus(error, 400, 401, 404);
