import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { messageOf, UserError } from '../support/errors.ts';
import type { App } from './app.ts';

/** Longer than load balancers keep an idle connection, so that they are the ones to close it. */
const KEEP_ALIVE_MS = 75_000;
const CLOSE_GRACE_MS = 3000;

export interface HttpServer {
  url: string;
  serve(app: App): void;
  close(): Promise<void>;
}

/** Takes the port at once, so that a busy one is reported before anything else starts. Answers 503 until `serve`. */
export async function listen(host: string, port: number): Promise<HttpServer> {
  let listener: RequestListener = (_request, response) => response.writeHead(503).end('Errand is starting.');
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => listener(request, response));
  await once(server.listen(port, host), 'listening').catch((error) => {
    if (error.code === 'EADDRINUSE')
      throw new UserError(`Port ${port} is in use; stop what has it, or set PORT to another.`);
    throw new UserError(`Cannot listen on ${host}:${port} (${messageOf(error)}); check HOST and PORT.`);
  });

  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    serve(app) {
      // Hono's own lighter Request and Response stay out of the globals, which the SDKs rely on.
      listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
    },
    async close() {
      const impatience = setTimeout(() => server.closeAllConnections(), CLOSE_GRACE_MS);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(impatience);
    },
  };
}
