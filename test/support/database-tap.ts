// Sits between Errand and Postgres, so that a test can freeze a conversation at any one of its statements.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

const BIND = 'B'.charCodeAt(0);

export async function tapDatabase(databaseUrl) {
  const { hostname, port } = new URL(databaseUrl);
  const sockets = new Set();
  const tap = {
    /** Gets each prepared statement's name and parameters. Returns `before` to hold it back, `after` to hold its response. */
    onStatement: (_name, _parameters) => undefined,
    cutAll() {
      for (const socket of sockets) socket.destroy();
    },
    close() {
      tap.cutAll();
      server.close();
    },
  };

  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: hostname, port: Number(port), noDelay: true });
    let held;
    let started = false;
    let buffer = Buffer.alloc(0);
    for (const [one, other] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(one.on('error', () => {}).on('close', () => other.end()));
    }
    upstream.on('data', (data) => held || client.write(data));
    client.on('data', (data) => {
      buffer = Buffer.concat([buffer, data]);
      // Every message but the first has a type byte before its length.
      for (
        let skip = +started;
        buffer.length >= skip + 4 && buffer.length >= skip + buffer.readInt32BE(skip);
        skip = 1
      ) {
        const message = buffer.subarray(0, skip + buffer.readInt32BE(skip));
        buffer = buffer.subarray(message.length);
        if (started && message[0] === BIND) held ??= tap.onStatement(...readBind(message));
        if (held !== 'before') upstream.write(message);
        started = true;
      }
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(tap, { url: Object.assign(new URL(databaseUrl), { port: server.address().port }).href });
}

function readBind(message) {
  const nameAt = message.indexOf(0, 5) + 1;
  const nameEnd = message.indexOf(0, nameAt);
  let at = nameEnd + 3 + 2 * message.readInt16BE(nameEnd + 1) + 2;
  const parameters = Array.from({ length: message.readInt16BE(at - 2) }, () => {
    const length = Math.max(0, message.readInt32BE(at));
    at += 4 + length;
    return message.toString('utf8', at - length, at);
  });
  return [message.toString('utf8', nameAt, nameEnd), parameters];
}
