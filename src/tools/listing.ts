import { neverSent } from '../net/failure.ts';
import type { ServerSettings } from '../settings/schema.ts';
import { UserError } from '../support/errors.ts';
import { denialIn, type Endpoint, hasStatus, mayBeStale } from './connection.ts';
import { withDeadline } from './deadline.ts';
import { type Definition, readDefinitions } from './definition.ts';
import type { Pool } from './pool.ts';
import { failureText } from './result.ts';
import type { Protocol } from './tool.ts';

export type Listing = { protocol: Protocol; definitions: Definition[] };

const PROTOCOLS: Protocol[] = ['mcp', 'rest-paths', 'rest-calls'];
/** A listing has the server's time-out, within these bounds. */
const MIN_LISTING_MS = 3000;
export const MAX_LISTING_MS = 30_000;
const MAX_TOOLS = 5000;

/** Lists a server's tools, finding its protocol unless that is set. `likely` is tried first. Throws a `UserError`. */
export async function listTools(
  pool: Pool,
  endpoint: Endpoint,
  server: ServerSettings,
  likely: Protocol = 'mcp',
): Promise<Listing> {
  const { redact } = endpoint.credential;

  async function listAs(protocol: Protocol, signal: AbortSignal) {
    const list = () => pool.use(protocol, endpoint, signal, (connection) => connection.list(signal));
    // The connection that was lent may have had a session that the server has since forgotten.
    return list().catch((error) => (mayBeStale(protocol, error) ? list() : Promise.reject(error)));
  }

  async function detect(signal: AbortSignal) {
    const failures: unknown[] = [];
    for (const protocol of server.protocol ? [server.protocol] : new Set([likely, ...PROTOCOLS])) {
      try {
        return { protocol, tools: await listAs(protocol, signal) };
      } catch (error) {
        if (signal.aborted || neverSent(error)) throw error;
        failures.push(error);
      }
    }
    // That one protocol's path is missing says the least about what is wrong.
    throw failures.find((error) => !hasStatus(error, 404, 405)) ?? failures[0];
  }

  try {
    const ms = Math.min(Math.max(server.timeout, MIN_LISTING_MS), MAX_LISTING_MS);
    const { protocol, tools } = await withDeadline(ms, pool.closing, detect);
    if (tools.length > MAX_TOOLS) throw new Error(`The server lists more than ${MAX_TOOLS} tools. Have it list fewer.`);
    return { protocol, definitions: readDefinitions(tools, redact) };
  } catch (error) {
    throw new UserError(failureText(error, redact), { cause: denialIn(error) });
  }
}
