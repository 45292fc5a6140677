import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import type pg from 'pg';
import { from as copyFrom } from 'pg-copy-streams';

const TABLE = /^COPY [^.]+\.("\w+" \([\w", ]+\)) FROM stdin;$/;
const END_OF_ROWS = '\\.';
const SEQUENCE = /^SELECT pg_catalog\.setval\('[^.]+\.("\w+")', (\d+), (true|false)\);$/;
const CHUNK_BYTES = 65_536;

/**
 * Loads a dump's rows and sequences, in the caller's transaction. Its other lines differ between versions of
 * PostgreSQL, and are not run. As Latin-1 each byte stays what it is, and only a real line break ends a line.
 */
export async function loadDump(client: pg.Client, file: string, signal: AbortSignal): Promise<void> {
  const lines = createInterface({ input: createReadStream(file, 'latin1') })[Symbol.asyncIterator]();

  async function* rows() {
    let chunk = '';
    for (let line = await lines.next(); !line.done && line.value !== END_OF_ROWS; line = await lines.next()) {
      chunk += `${line.value}\n`;
      if (chunk.length < CHUNK_BYTES) continue;
      yield Buffer.from(chunk, 'latin1');
      chunk = '';
    }
    yield Buffer.from(chunk, 'latin1');
  }

  for (let line = await lines.next(); !line.done; line = await lines.next()) {
    const table = TABLE.exec(line.value)?.[1];
    const sequence = SEQUENCE.exec(line.value)?.slice(1);
    if (table) await pipeline(rows, client.query(copyFrom(`COPY ${table} FROM STDIN`)), { signal });
    else if (sequence) await client.query('SELECT setval($1, $2, $3)', sequence);
    else if (/^(COPY|SELECT pg_catalog\.setval)/.test(line.value)) throw new Error(`Cannot read: ${line.value}`);
  }
}
