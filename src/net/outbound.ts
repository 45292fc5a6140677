import { lookup } from 'node:dns/promises';
import { Agent, type Dispatcher } from 'undici';
import { checkedLookup, checkUrl, plainHost, type Resolve } from './address.ts';
import { exchange, type Outgoing } from './exchange.ts';
import { Blocked, FetchFailure } from './failure.ts';
import { redirected, toOutgoing } from './request.ts';
import { LeanResponse, type Received } from './response.ts';

export { explainFailure, neverSent } from './failure.ts';

/** The one way out of the process over HTTP. */
export interface Outbound {
  /** For addresses from the operator's environment. Gives up after five minutes of silence. */
  trusted: typeof fetch;
  /** For every address that a user gave. It has no time limit once connected, so pass a `signal`. */
  guarded: typeof fetch;
  /**
   * A request may wait for its socket, and a process may freeze and lose its leases meanwhile. After this call, one
   * that outlives the presence under which it was made is never sent.
   */
  tieTo(presence: () => Presence): void;
  /** Ends every request that is still open. */
  close(): Promise<void>;
}

type Presence = { isAlive(): boolean };

/** Counted after decompression. */
export const MAX_GUARDED_BYTES = 32 * 2 ** 20;
const MAX_REDIRECTS = 5;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

const systemResolve: Resolve = async (host) => (await lookup(host, { all: true })).map(({ address }) => address);

export function createOutbound(options: { allowHosts: string[]; resolve?: Resolve }): Outbound {
  const { allowHosts, resolve = systemResolve } = options;
  const allowed = new Set(allowHosts.map(plainHost));
  // With `autoSelectFamily`, a socket asks its lookup for all addresses, which is the form that ours gives.
  const connect = (mayBePrivate: (host: string) => boolean) => ({
    autoSelectFamily: true,
    lookup: checkedLookup(resolve, mayBePrivate),
  });
  const trusted = new Agent({ connect: connect(() => true) });
  const guarded = new Agent({ connect: connect((host) => allowed.has(host)), headersTimeout: 0, bodyTimeout: 0 });

  let presence: (() => Presence) | undefined;
  const through = (dispatcher: Dispatcher) => (outgoing: Outgoing) => {
    const isAlive = presence?.().isAlive;
    return exchange(dispatcher, isAlive?.() ? { ...outgoing, isStillWanted: isAlive } : outgoing);
  };

  return {
    trusted: createFetch(through(trusted), Number.POSITIVE_INFINITY),
    guarded: createFetch(through(guarded), MAX_GUARDED_BYTES, (url) => checkUrl(url, allowed)),
    tieTo(current) {
      presence = current;
    },
    async close() {
      await Promise.all([trusted.destroy(), guarded.destroy()]);
    },
  };
}

/** A fetch whose response bodies come in fewer, larger pieces, each at most `gatherMs` late. */
export const gathering =
  (send: typeof fetch, gatherMs: number): typeof fetch =>
  (input, init) =>
    send(input, { ...init, gatherMs } as RequestInit);

type Send = (outgoing: Outgoing) => Promise<Received>;

function createFetch(send: Send, maxBytes: number, check?: (url: URL) => void): typeof fetch {
  return async (input, init = {}) => {
    let outgoing = await toOutgoing(input, init);
    for (let redirects = 0; ; redirects++) {
      const { url, signal } = outgoing;
      let answered = redirects > 0;
      try {
        if (!/^https?:$/.test(url.protocol)) throw new Blocked('Use an address that starts with https://.');
        check?.(url);
        const received = await send(outgoing);
        answered = true;
        const { location } = received.headers;
        if (!REDIRECTS.has(received.status) || typeof location !== 'string' || init.redirect === 'manual') {
          return new LeanResponse(url, received, maxBytes, redirects > 0) as unknown as Response;
        }
        received.stream.destroy();
        if (init.redirect === 'error' || redirects === MAX_REDIRECTS) {
          throw new Blocked(`${url.host} redirects more often than is allowed. Use the address that it leads to.`);
        }
        outgoing = redirected(outgoing, received.status, location);
      } catch (error) {
        if (signal?.aborted) throw error;
        if (!(error instanceof FetchFailure)) throw new FetchFailure(url, answered, error);
        // Whatever became of a later hop, the first one was sent.
        throw answered ? new FetchFailure(url, true, error.cause) : error;
      }
    }
  };
}
