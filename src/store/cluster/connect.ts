import pg from 'pg';

const CONNECT_TIMEOUT_MS = 10_000;

/** One connection. Losing it fails its queries and emits `end`, and never brings the process down. */
export async function connect(url: string): Promise<pg.Client> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
  client.on('error', () => {});
  try {
    await client.connect();
    return client;
  } catch (error) {
    void client.end();
    throw error;
  }
}
