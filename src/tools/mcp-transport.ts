import {
  isJSONRPCRequest,
  type JSONRPCMessage,
  type RequestId,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import type { CallOptions } from './connection.ts';
import { withStandIns } from './stand-ins.ts';

type OpenCall = Pick<CallOptions, 'onQuestion'> & { onStreamEnd(): void };

/**
 * Tells each call what happens on its own response stream. The SDK's client knows neither that a stream ended with no
 * response, nor which call's stream a server's question came on.
 */
export class CallTransport extends StreamableHTTPClientTransport {
  /** By the identity of a call's arguments, which is all that the caller and the transport both see. */
  readonly calls = new Map<unknown, OpenCall>();
  readonly #askedIn = new Map<RequestId, OpenCall>();

  override send(message: JSONRPCMessage, options?: Parameters<StreamableHTTPClientTransport['send']>[1]) {
    if ('method' in message && message.method === 'tools/list') {
      const view = this.#telling((incoming) => this.onmessage?.(withStandIns(incoming)));
      return super.send.call(view, message, options);
    }
    const call = 'params' in message && this.calls.get(message.params?.arguments);
    if (!call) return super.send(message, options);
    const view = this.#telling((incoming) => {
      const isQuestion = 'method' in incoming && incoming.method === 'elicitation/create';
      if (isQuestion && isJSONRPCRequest(incoming)) this.#askedIn.set(incoming.id, call);
      this.onmessage?.(incoming);
    });
    return super.send.call(view, message, { ...options, onRequestStreamEnd: call.onStreamEnd });
  }

  /** A view of the transport for one response, which differs only in whom it tells. */
  #telling(onmessage: (incoming: JSONRPCMessage) => void): this {
    return Object.assign(Object.create(this), { onmessage });
  }

  /** A question from outside any call's stream has an owner only while there is just one that it could be. */
  callThatAsked(id: RequestId): OpenCall | undefined {
    const call = this.#askedIn.get(id);
    this.#askedIn.delete(id);
    return call ?? (this.calls.size === 1 ? [...this.calls.values()][0] : undefined);
  }
}
