import { setMaxListeners } from 'node:events';
import { abortable } from '../support/promises.ts';
import { type Connection, type Endpoint, ServerFailure } from './connection.ts';
import { withDeadline } from './deadline.ts';
import { restCalls, restPaths } from './rest.ts';
import type { Protocol } from './tool.ts';

export interface Pool {
  /**
   * Lends the connection for this address and credential. After any failure but a JSON-RPC refusal it is lent no
   * more, and is closed once the other calls on it are over.
   */
  use<T>(protocol: Protocol, endpoint: Endpoint, signal: AbortSignal, work: Work<T>): Promise<T>;
  /** Aborts when the pool closes. */
  closing: AbortSignal;
  close(): Promise<void>;
}

type Work<T> = (connection: Connection) => Promise<T>;
type Entry = { key: string; connection: Promise<Connection>; users: number; idle?: NodeJS.Timeout };

const IDLE_MS = 60_000;
/** Time for a cancellation to leave. */
const RETIRED_MS = 1000;
const HANDSHAKE_MS = 30_000;

async function connect(protocol: Protocol, endpoint: Endpoint, signal: AbortSignal): Promise<Connection> {
  if (protocol === 'mcp') return (await import('./mcp.ts')).connectMcp(endpoint, signal);
  return protocol === 'rest-paths' ? restPaths(endpoint) : restCalls(endpoint);
}

export function createPool(): Pool {
  const lendable = new Map<string, Entry>();
  const open = new Set<Entry>();
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);

  function add(key: string, protocol: Protocol, endpoint: Endpoint): Entry {
    const connection = withDeadline(HANDSHAKE_MS, closing.signal, (signal) => connect(protocol, endpoint, signal));
    const entry = { key, connection, users: 0 };
    connection.catch(() => retire(entry));
    lendable.set(key, entry);
    open.add(entry);
    return entry;
  }

  const isLendable = (entry: Entry) => lendable.get(entry.key) === entry;

  function retire(entry: Entry) {
    if (isLendable(entry)) lendable.delete(entry.key);
  }

  async function discard(entry: Entry) {
    retire(entry);
    clearTimeout(entry.idle);
    const connection = await entry.connection.catch(() => undefined);
    await connection?.close();
    open.delete(entry);
  }

  return {
    closing: closing.signal,

    async use(protocol, endpoint, signal, work) {
      closing.signal.throwIfAborted();
      const key = `${protocol} ${endpoint.url} ${endpoint.credential.key}`;
      const entry = lendable.get(key) ?? add(key, protocol, endpoint);
      clearTimeout(entry.idle);
      entry.users++;
      try {
        return await work(await abortable(entry.connection, signal));
      } catch (error) {
        const isHealthy = error instanceof ServerFailure && error.refused && error.status === undefined;
        if (!isHealthy) retire(entry);
        throw error;
      } finally {
        if (--entry.users === 0) {
          entry.idle = setTimeout(() => void discard(entry), isLendable(entry) ? IDLE_MS : RETIRED_MS).unref();
        }
      }
    },

    async close() {
      closing.abort(new Error('Errand is shutting down.'));
      await Promise.all([...open].map(discard));
    },
  };
}
