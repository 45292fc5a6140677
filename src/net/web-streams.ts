// Node's own web streams cost twice the CPU of these, and a model's reply passes through six of them. The build gives
// these to every module that makes or reads a response body; see `scripts/build.mjs`.
import { TransformStream } from 'web-streams-polyfill';

export { ReadableStream, TransformStream } from 'web-streams-polyfill';

/** It leaves out bytes that end in the middle of a character, which no whole event does. */
export class TextDecoderStream extends TransformStream<Uint8Array, string> {
  constructor() {
    const decoder = new TextDecoder();
    super({ transform: (bytes, text) => text.enqueue(decoder.decode(bytes, { stream: true })) });
  }
}
