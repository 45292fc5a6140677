import pg from 'pg';

const CONNECT_TIMEOUT_MS = 10_000;

/** Prisma takes every time for UTC, and the driver reads only ISO dates, whatever the server's own settings are. */
export const useUtc = (client: pg.ClientBase) => client.query(`SET TimeZone = 'UTC'; SET DateStyle = 'ISO'`);

/** One connection. Losing it fails its queries and emits `end`, and never brings the process down. */
export async function connect(url: string): Promise<pg.Client> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
  client.on('error', () => {});
  try {
    await client.connect();
    await useUtc(client);
    return client;
  } catch (error) {
    void client.end();
    throw error;
  }
}
