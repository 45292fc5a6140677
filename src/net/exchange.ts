import { setMaxListeners } from 'node:events';
import { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import { FetchFailure } from './failure.ts';
import type { Received } from './response.ts';

export type Outgoing = {
  url: URL;
  method: string;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body?: string | Uint8Array | Readable;
  signal?: AbortSignal | null;
  /** How long a piece of the response's body may wait for the next ones. Its end never waits. */
  gatherMs?: number;
  /** Asked at the last moment before the request is written. */
  isStillWanted?(): boolean;
};

const BUFFER_BYTES = 64 * 1024;

/**
 * Sends one request and resolves at the response's headers. Unlike undici's `request`, it knows whether the request
 * was written, and an abort ends it at once even while it is still connecting.
 */
export function exchange(dispatcher: Dispatcher, outgoing: Outgoing): Promise<Received> {
  const { url, method, headers, body, signal, gatherMs, isStillWanted } = outgoing;
  return new Promise((resolve, reject) => {
    let writing: Dispatcher.DispatchController | undefined;
    let stream: Readable | undefined;
    let ended = false;
    const gathered = { pieces: [] as Buffer[], bytes: 0, timer: undefined as NodeJS.Timeout | undefined };

    function handOver() {
      const { pieces, bytes, timer } = gathered;
      clearTimeout(timer);
      Object.assign(gathered, { pieces: [], bytes: 0, timer: undefined });
      if (bytes > 0 && !stream?.push(Buffer.concat(pieces, bytes)) && !ended) writing?.pause();
    }
    function end() {
      ended = true;
      handOver();
      signal?.removeEventListener('abort', onAbort);
    }
    function fail(error: Error) {
      if (ended) return;
      end();
      reject(error);
      stream?.destroy(error);
      writing?.abort(error);
    }
    function onAbort() {
      // grammY's signals are polyfills, with no reason.
      fail(signal?.reason ?? new DOMException('This operation was aborted', 'AbortError'));
    }

    if (signal?.aborted) return onAbort();
    // One signal may serve any number of requests at once.
    if (signal instanceof EventTarget) setMaxListeners(0, signal);
    signal?.addEventListener('abort', onAbort);

    dispatcher.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method, headers, body },
      {
        onRequestStart(controller) {
          if (isStillWanted?.() === false) return controller.abort(new Error('Errand lost its database meanwhile'));
          writing = controller;
          if (ended) controller.abort(new Error('Aborted while connecting'));
        },
        onResponseStart(controller, status, headers, statusText = '') {
          if (status < 200) return;
          stream = new Readable({
            highWaterMark: BUFFER_BYTES,
            read: () => controller.resume(),
            destroy(error, done) {
              if (!ended) fail(error ?? new Error('The response was discarded'));
              done(error);
            },
          });
          // A body that nobody reads may fail too. A reader still gets the error.
          stream.on('error', () => {});
          resolve({ status, statusText, headers, stream });
        },
        onResponseData(_controller, piece) {
          gathered.pieces.push(piece);
          gathered.bytes += piece.length;
          if (gatherMs && gathered.bytes < BUFFER_BYTES) gathered.timer ??= setTimeout(handOver, gatherMs);
          else handOver();
        },
        onResponseEnd() {
          end();
          stream?.push(null);
        },
        onResponseError(_controller, error) {
          if (!ended) fail(new FetchFailure(url, writing !== undefined, error));
        },
      },
    );
  });
}
