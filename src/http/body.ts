import type { IncomingMessage } from 'node:http';
import { HTTPException } from 'hono/http-exception';
import getRawBody from 'raw-body';

const MAX_BODY_BYTES = 4_000_000;

/** Reads from Node's own stream, since a web stream would cost more than the rest of the request. */
export const readBody = (request: IncomingMessage): Promise<string> =>
  getRawBody(request, { limit: MAX_BODY_BYTES, length: request.headers['content-length'] }).then(String, (error) => {
    throw new HTTPException(error.status === 413 ? 413 : 400, { message: error.message });
  });
