import type { IncomingHttpHeaders } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { Blocked, FetchFailure } from './failure.ts';

export type Received = { status: number; statusText: string; headers: IncomingHttpHeaders; stream: Readable };

const DECOMPRESSORS = new Map([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);
const utf8 = new TextDecoder();

/** A `Response` that makes a web stream only when `body` is read. It has no `clone` or `formData`. */
export class LeanResponse {
  readonly type = 'basic';
  readonly status: number;
  readonly statusText: string;
  readonly redirected: boolean;
  readonly #url: URL;
  readonly #received: Received;
  readonly #maxBytes: number;
  #headers?: Headers;
  #body?: ReadableStream<Uint8Array>;
  #used = false;

  constructor(url: URL, received: Received, maxBytes: number, redirected: boolean) {
    this.status = received.status;
    this.statusText = received.statusText;
    this.redirected = redirected;
    this.#url = url;
    this.#received = received;
    this.#maxBytes = maxBytes;
  }

  get ok() {
    return this.status >= 200 && this.status < 300;
  }

  get url() {
    return this.#url.href;
  }

  get bodyUsed() {
    return this.#used;
  }

  get headers(): Headers {
    if (this.#headers) return this.#headers;
    this.#headers = new Headers();
    for (const [name, values = []] of Object.entries(this.#received.headers)) {
      for (const value of [values].flat()) this.#headers.append(name, value);
    }
    return this.#headers;
  }

  get body(): ReadableStream<Uint8Array> {
    if (this.#body) return this.#body;
    const chunks = this.#chunks();
    this.#body = new ReadableStream(
      {
        async pull(controller) {
          const { done, value } = await chunks.next();
          if (done) controller.close();
          else controller.enqueue(value);
        },
        cancel: () => void this.#received.stream.destroy(),
      },
      { highWaterMark: 0 },
    );
    return this.#body;
  }

  async text(): Promise<string> {
    return utf8.decode(await this.#whole());
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }

  async bytes(): Promise<Uint8Array<ArrayBuffer>> {
    return new Uint8Array(await this.#whole());
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return (await this.bytes()).buffer;
  }

  async blob(): Promise<Blob> {
    return new Blob([await this.#whole()], { type: this.#received.headers['content-type'] });
  }

  async #whole() {
    const chunks: Buffer[] = [];
    for await (const chunk of this.#chunks()) chunks.push(chunk);
    return Buffer.concat(chunks);
  }

  async *#chunks(): AsyncGenerator<Buffer> {
    if (this.#used) throw new TypeError('The body has already been read.');
    this.#used = true;
    const { stream, headers } = this.#received;
    const decompressor = DECOMPRESSORS.get(String(headers['content-encoding']).toLowerCase());
    let bytes = 0;
    // The pipeline's errors come out of the loop.
    for await (const chunk of decompressor ? pipeline(stream, decompressor(), () => {}) : stream) {
      bytes += chunk.length;
      if (bytes > this.#maxBytes) {
        const tooLarge = `${this.#url.host} sent more than ${this.#maxBytes / 2 ** 20} MB. Ask it for less at a time.`;
        throw new FetchFailure(this.#url, true, new Blocked(tooLarge));
      }
      yield chunk;
    }
  }
}

// The MCP client tells a response from a string with `instanceof`.
Object.setPrototypeOf(LeanResponse.prototype, Response.prototype);
