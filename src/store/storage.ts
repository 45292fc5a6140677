import pg from 'pg';
import { messageOf, UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { joinCluster } from './cluster/cluster.ts';
import { connect } from './cluster/connect.ts';
import { defaultDataDir, keptSecretKey } from './cluster/data-dir.ts';
import { OLDEST_MAJOR } from './cluster/programs.ts';
import { migrate } from './migrate.ts';

export interface StorageOptions {
  databaseUrl?: string;
  dataDir?: string;
  secretKey?: string;
  /** Tells the operator about anything slow or lasting, such as an installation. */
  say(text: string): void;
  log: Log;
}

export interface Storage {
  url: string;
  secretKey: string;
  /** Call it after closing your own connections: the last process to leave a private cluster stops it. */
  close(): Promise<void>;
}

const KEY_ADVICE = 'Make one with `openssl rand -hex 32`, and give every Errand process the same.';

/** A migrated database: the one at `databaseUrl`, or else the private cluster in the data directory. */
export async function openStorage(options: StorageOptions): Promise<Storage> {
  const { databaseUrl, secretKey, say, log } = options;
  if (secretKey && !/^[\da-f]{64}$/i.test(secretKey)) {
    throw new UserError(`ERRAND_SECRET_KEY must be 64 hex digits. ${KEY_ADVICE}`);
  }

  if (databaseUrl) {
    if (!secretKey) throw new UserError(`DATABASE_URL needs ERRAND_SECRET_KEY, to encrypt secrets. ${KEY_ADVICE}`);
    await prepare(await connectToGiven(databaseUrl));
    return { url: databaseUrl, secretKey, close: async () => {} };
  }

  const dataDir = options.dataDir || defaultDataDir();
  const { url, leave } = await joinCluster(dataDir, say, log);
  try {
    await prepare(await connect(url));
    return { url, secretKey: secretKey || keptSecretKey(dataDir), close: leave };
  } catch (error) {
    await leave();
    throw error;
  }
}

const DESCRIBE_SERVER = `
  SELECT current_setting('server_version_num')::int / 10000 AS major, current_setting('server_encoding') AS encoding,
         coalesce(has_schema_privilege(current_schema(), 'CREATE'), false) AS "mayCreate"`;

/** Checks that the database will do, migrates it, and ends the connection. */
async function prepare(client: pg.Client): Promise<void> {
  try {
    const { major, encoding, mayCreate } = (await client.query(DESCRIBE_SERVER)).rows[0];
    if (major < OLDEST_MAJOR) {
      throw new UserError(`DATABASE_URL leads to PostgreSQL ${major}, and Errand needs ${OLDEST_MAJOR} or later.`);
    }
    if (encoding !== 'UTF8') {
      throw new UserError(`The database in DATABASE_URL is encoded as ${encoding}: create it with ENCODING 'UTF8'.`);
    }
    if (!mayCreate) {
      throw new UserError('The user in DATABASE_URL may not create tables: make it the owner of the database.');
    }
    await migrate(client);
  } finally {
    await client.end();
  }
}

async function connectToGiven(url: string): Promise<pg.Client> {
  if (!/^postgres(ql)?:\/\//.test(url) || !URL.canParse(url.replace('@/', '@localhost/'))) {
    throw new UserError(
      'DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:5432/DATABASE, with any / ? # or @ in the password percent-encoded.',
    );
  }
  const { host, port, user, database } = new pg.Client(url);
  const server = `PostgreSQL at ${host}:${port}`;
  try {
    return await connect(url);
  } catch (error) {
    const { code } = error as { code?: string };
    if (code === '28P01') throw new UserError(`${server} refused the password of "${user}": check DATABASE_URL.`);
    if (code === '3D000')
      throw new UserError(`${server} has no database "${database}": create it, or check DATABASE_URL.`);
    throw new UserError(
      `Cannot connect to ${server} (${messageOf(error) || code}): check the server and DATABASE_URL.`,
    );
  }
}
