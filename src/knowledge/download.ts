import { unescape as percentDecode } from 'node:querystring';
import type { DocumentFile } from '../documents/document.ts';
import { explainFailure } from '../net/failure.ts';
import { UserError } from '../support/errors.ts';

const DEADLINE_MS = 60_000;
const HEADERS = { 'user-agent': 'Errand', accept: 'text/html, text/*;q=0.9, */*;q=0.8' };

/** `url` is where redirects led. */
export type Download = (address: string) => Promise<DocumentFile & { url: string }>;

/** Each download has a deadline of its own, and any failure is a `UserError`. */
export const downloader =
  (fetch: typeof globalThis.fetch, stop: AbortSignal): Download =>
  async (address) => {
    const deadline = AbortSignal.timeout(DEADLINE_MS);
    try {
      const response = await fetch(address, { headers: HEADERS, signal: AbortSignal.any([stop, deadline]) });
      const { host, pathname } = new URL(response.url);
      if (!response.ok) {
        await response.body?.cancel();
        const hint = [401, 403].includes(response.status) ? ' I can read only pages that need no sign-in.' : '';
        throw new UserError(`${host} answered ${response.status} for ${pathname}.${hint}`);
      }
      return {
        url: response.url,
        name: percentDecode(pathname.split('/').findLast(Boolean) ?? host),
        mediaType: response.headers.get('content-type') ?? undefined,
        data: new Uint8Array(await response.arrayBuffer()),
      };
    } catch (error) {
      throw new UserError(explainFailure(deadline.aborted ? deadline.reason : error));
    }
  };
