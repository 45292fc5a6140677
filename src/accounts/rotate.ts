import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import type pg from 'pg';
import type { Core } from '../core.ts';
import { audit } from '../store/audit.ts';
import { connect } from '../store/cluster/connect.ts';
import { flush, keptSecret, readIfPresent, secretKeyFile } from '../store/cluster/data-dir.ts';
import { LOCKS } from '../store/session.ts';
import { createVault, resealAll } from '../store/vault.ts';
import { UserError } from '../support/errors.ts';

const ROWS_AT_ONCE = 200;

const OTHER_PROCESSES = `
  SELECT count(*)::int AS count FROM pg_locks WHERE locktype = 'advisory' AND classid = ${LOCKS.presence} AND objid <> $1
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;

/** From the catalogue, so that no table can be forgotten. */
const TEXT_COLUMNS = `
  SELECT attrelid::regclass::text AS "table", quote_ident(attname) AS "column", format_type(atttypid, NULL) AS type
  FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
  WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND NOT attisdropped AND attgenerated = ''
    AND atttypid = ANY ('{text,varchar,json,jsonb,text[],varchar[],json[],jsonb[]}'::regtype[])`;

/** Encrypts every stored secret with a new key, and says what the operator must do next. */
export async function rotateKey(core: Core, operator: string, given?: string): Promise<string> {
  const { ERRAND_SECRET_KEY: current, ERRAND_DATA_DIR: dataDir } = core.env;
  const newKey = current || given ? checked(given, current) : randomBytes(32).toString('hex');
  const keyFile = secretKeyFile(dataDir);

  const client = await connect(core.database.url);
  let count: number;
  let oldKeys: string;
  try {
    await client.query('BEGIN');
    await refuseIfOthersRun(core, client);
    // A process that starts from here on waits for this row's key check, and then stops if its key is the old one.
    await client.query('LOCK TABLE "Settings"');
    await refuseIfOthersRun(core, client);
    oldKeys = current ?? keptSecret(keyFile);
    // With both keys in the file, it does not matter on which side of the commit a crash falls.
    if (!current) writeWhole(keyFile, `${newKey}\n${oldKeys}`);
    const both = createVault(`${newKey} ${oldKeys}`);
    count = await resealTables(client, (text) => resealAll(both, text));
    await client.query('COMMIT');
  } finally {
    await client.end();
  }

  core.vault.rekey(newKey);
  const retired = `${keyFile}.retired`;
  if (!current) {
    writeWhole(retired, `${oldKeys}\n${readIfPresent(retired) ?? ''}`);
    writeWhole(keyFile, newKey);
  }
  await audit(core.database, operator, 'rotated the secret key', { fields: count });
  const next = current
    ? 'Now set `ERRAND_SECRET_KEY` to the new key for every Errand process. Keep the old one for older backups.'
    : `The key is in \`${keyFile}\`. The old one, which only older backups need, is in \`${retired}\`.`;
  return `Every secret is encrypted with the new key. ${next}`;
}

function checked(newKey = '', current = ''): string {
  if (/^[\da-f]{64}$/i.test(newKey) && newKey.toLowerCase() !== current.toLowerCase()) return newKey;
  throw new UserError(
    'Make a new key with `openssl rand -hex 32`, keep it safe, and give it to this command as `ERRAND_NEW_SECRET_KEY`.',
  );
}

async function refuseIfOthersRun({ session }: Core, client: pg.Client): Promise<void> {
  const [{ count }] = (await client.query(OTHER_PROCESSES, [session.presence().id])).rows;
  if (count === 0) return;
  throw new UserError(
    `Stop Errand first. Other processes that use this database (${count}) would go on encrypting with the old key. Nothing was changed.`,
  );
}

/** Gives the number of fields that it rewrote. */
async function resealTables(client: pg.Client, reseal: (text: string) => string): Promise<number> {
  let count = 0;
  for (const { table, column, type } of (await client.query(TEXT_COLUMNS)).rows) {
    await client.query(
      `DECLARE found CURSOR FOR SELECT ctid, ${column}::text AS text FROM ${table} WHERE ${column}::text LIKE '%sealed:%'`,
    );
    for (;;) {
      const { rows } = await client.query(`FETCH ${ROWS_AT_ONCE} FROM found`);
      if (rows.length === 0) break;
      for (const { ctid, text } of rows) {
        const resealed = reseal(text);
        if (resealed === text) continue;
        const { rowCount } = await client.query(`UPDATE ${table} SET ${column} = $1::${type} WHERE ctid = $2`, [
          resealed,
          ctid,
        ]);
        if (rowCount !== 1)
          throw new UserError('The database was written to meanwhile. Nothing was changed. Try again.');
        count++;
      }
    }
    await client.query('CLOSE found');
  }
  return count;
}

/** The file has its old content or its new, whatever happens. */
function writeWhole(file: string, text: string): void {
  const draft = `${file}.draft`;
  fs.writeFileSync(draft, `${text.trim()}\n`, { mode: 0o600 });
  flush(draft);
  fs.renameSync(draft, file);
  flush(dirname(file));
}
