import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import type { Log } from '../support/log.ts';
import { useUtc } from './cluster/connect.ts';
import { PrismaClient } from './generated/client.ts';

/** SQL that is prepared once on each connection. For the path of every turn, and for what Prisma cannot say. */
export type Statement<Row> = { name: string; text: string; row?: Row };

export const statement = <Row = never>(name: string, text: string): Statement<Row> => ({ name, text });

export interface Database {
  url: string;
  prisma: PrismaClient;
  /** Objects go in as JSON, and arrays as Postgres arrays. */
  run<Row>(statement: Statement<Row>, ...values: unknown[]): Promise<Row[]>;
  close(): Promise<void>;
}

const CONNECTIONS = 10;
const CONNECT_TIMEOUT_MS = 10_000;
const KEEP_ALIVE_MS = 10_000;

export function openDatabase(url: string, log: Log): Database {
  const pool = new pg.Pool({
    connectionString: url,
    max: CONNECTIONS,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    idleTimeoutMillis: 0,
    // Or a query to a server that vanished, as in a failover, would hold up its conversation for good.
    keepAlive: true,
    keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
    onConnect: useUtc,
  });
  pool.on('error', (error) => log.warn({ error }, 'Lost a database connection'));
  let prisma: PrismaClient | undefined;

  return {
    url,
    get prisma() {
      prisma ??= new PrismaClient({ adapter: new PrismaPg(pool) });
      return prisma;
    },
    run: async ({ name, text }, ...values) => (await pool.query({ name, text, values })).rows,
    async close() {
      await prisma?.$disconnect();
      await pool.end();
    },
  };
}
