// How the fake Slack reaches the app: signed HTTP requests or Socket Mode envelopes, repeated until acknowledged.
import { createHmac, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocketServer } from 'ws';
import { SECRETS } from './slack-workspace.ts';

const ACK_MS = 3000;
const REDELIVERY_MS = 50;

export type Kind = 'events_api' | 'interactive' | 'slash_commands';

export function signedHeaders(body: string, secret = SECRETS.signing, seconds = Math.floor(Date.now() / 1000)) {
  const signature = createHmac('sha256', secret).update(`v0:${seconds}:${body}`).digest('hex');
  return { 'x-slack-request-timestamp': String(seconds), 'x-slack-signature': `v0=${signature}` };
}

export function createDelivery(mode: 'http' | 'socket', server) {
  const sockets = new WebSocketServer({ server, path: '/link' });
  const waiting = new Map<string, { socket: unknown; settle(acknowledged: boolean): void }>();
  let appUrl: string | undefined;
  let closed = false;
  let acknowledged = 0;

  sockets.on('connection', (socket) => {
    socket.on('message', (data) => waiting.get(JSON.parse(String(data)).envelope_id)?.settle(true));
    socket.on('error', () => socket.terminate());
    socket.on('close', () => {
      for (const envelope of waiting.values()) if (envelope.socket === socket) envelope.settle(false);
    });
    socket.send(JSON.stringify({ type: 'hello', num_connections: sockets.clients.size }));
  });
  // The client gives up on a socket that stays silent.
  const pings = setInterval(() => {
    for (const socket of sockets.clients) socket.ping();
  }, 5000).unref();

  async function overSocket(type: Kind, payload, retry_attempt: number) {
    const open = [...sockets.clients].filter((socket) => socket.readyState === socket.OPEN);
    const socket = open[retry_attempt % open.length];
    if (!socket) return false;
    const envelope_id = randomUUID();
    return new Promise<boolean>((resolve) => {
      const timer = setTimeout(() => settle(false), ACK_MS);
      function settle(acknowledged: boolean) {
        clearTimeout(timer);
        waiting.delete(envelope_id);
        resolve(acknowledged);
      }
      waiting.set(envelope_id, { socket, settle });
      socket.send(
        JSON.stringify({ envelope_id, type, payload, retry_attempt, accepts_response_payload: type !== 'events_api' }),
      );
    });
  }

  async function overHttp(kind: Kind, payload, retry: number) {
    if (!appUrl) return false;
    const form = kind === 'interactive' ? { payload: JSON.stringify(payload) } : payload;
    const body = kind === 'events_api' ? JSON.stringify(payload) : String(new URLSearchParams(form));
    const headers = {
      'content-type': kind === 'events_api' ? 'application/json' : 'application/x-www-form-urlencoded',
      ...signedHeaders(body),
      ...(retry > 0 && { 'x-slack-retry-num': String(retry) }),
    };
    try {
      const response = await fetch(`${appUrl}/slack/events`, {
        method: 'POST',
        headers,
        body,
        signal: AbortSignal.timeout(ACK_MS),
      });
      await response.text();
      return response.ok;
    } catch {
      return false;
    }
  }

  const deliverOnce = mode === 'http' ? overHttp : overSocket;
  return {
    deliverOnce,
    acknowledged: () => acknowledged,
    /** Slack repeats only events. For the rest, this is the person who sees an error and tries again. */
    async deliver(kind: Kind, makePayload: () => object) {
      for (let retry = 0; !closed && !(await deliverOnce(kind, makePayload(), retry)); retry++)
        await sleep(REDELIVERY_MS);
      acknowledged++;
    },
    pointAt(url: string) {
      appUrl = url;
    },
    /** Slack asks for a new socket every few hours, and networks break them. */
    endSockets(how: 'refresh' | 'break') {
      for (const socket of sockets.clients) {
        if (how === 'break') socket.terminate();
        else socket.send(JSON.stringify({ type: 'disconnect', reason: 'refresh_requested' }));
      }
    },
    close() {
      closed = true;
      clearInterval(pings);
      this.endSockets('break');
      sockets.close();
    },
  };
}
