import { randomBytes } from 'node:crypto';
import { Redis } from 'ioredis';
import { inject } from 'vitest';
import { connect } from '../../src/store/cluster/connect.ts';

export { freePort } from '../../src/store/cluster/port.ts';

/** The rows of one statement, run on a connection of its own. */
export async function query(url: string, text: string, ...values: unknown[]) {
  const client = await connect(url);
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** The URL of a fresh, migrated database. `TEMPLATE template0` as the options gives an empty one. */
export async function createDatabase(options = ''): Promise<string> {
  const url = new URL(inject('postgresUrl'));
  const name = `test_${randomBytes(8).toString('hex')}`;
  await query(url.href, `CREATE DATABASE ${name} ${options}`);
  url.pathname = name;
  return url.href;
}

/** The URL of a Redis database that no other test uses. Empty it with FLUSHDB: the server is shared. */
export async function createRedisUrl(): Promise<string> {
  const redis = new Redis(inject('redisUrl'));
  try {
    return `${inject('redisUrl')}/${await redis.incr('databases')}`;
  } finally {
    redis.disconnect();
  }
}
