import type pg from 'pg';
import * as enums from '../../store/generated/enums.ts';
import { MIGRATION_LOCK, runMigration, SHIPPED } from '../../store/migrate.ts';
import type { Vault } from '../../store/vault.ts';
import { UserError } from '../../support/errors.ts';
import { LIVING_PROCESSES } from '../processes.ts';
import { disarm } from './disarm.ts';
import { TABLES } from './dump.ts';
import type { Manifest } from './file.ts';
import { loadDump } from './load.ts';

export type Restoring = {
  file: string;
  manifest: Manifest;
  /** Whether data that is there may be deleted. */
  replace: boolean;
  /** Each gets the note `restored-at`, so that its adapter does not catch up on what was answered after the backup. */
  platforms: string[];
  vault: Vault;
  signal: AbortSignal;
};

const LOOK = `
  SELECT EXISTS (${LIVING_PROCESSES}) AS "isInUse",
    EXISTS (SELECT FROM "Turn" UNION ALL SELECT FROM "AgentToolExecution" UNION ALL SELECT FROM "Settings" WHERE version > 0) AS "hasData"`;

const DROP = `
  DROP TABLE ${TABLES.join(', ')};
  DROP TYPE ${Object.keys(enums).map((name) => `"${name}"`)};
  DELETE FROM _prisma_migrations`;

const RECORD = `
  WITH notes AS (
    INSERT INTO "Note" (key, value) SELECT unnest($1::text[]) || ':restored-at', $2
    ON CONFLICT (key) DO UPDATE SET value = excluded.value
  ) INSERT INTO "AuditEvent" (actor, action, detail) VALUES ('operator', 'restore', $3)`;

/** Puts a backup in place of a migrated database's data, in one transaction. After a failure, end the connection. */
export async function restoreInto(client: pg.Client, { file, manifest, replace, platforms, vault, signal }: Restoring) {
  const count = SHIPPED.findIndex(({ name }) => name === manifest.migration) + 1;
  if (count === 0) throw new UserError(`${file} was made by a newer release of Errand. Upgrade first.`);

  await client.query('BEGIN');
  // A process that starts meanwhile waits for this lock.
  await client.query('SELECT pg_advisory_xact_lock($1)', [MIGRATION_LOCK]);
  const { isInUse, hasData } = (await client.query(LOOK)).rows[0];
  if (isInUse) throw new UserError('Errand is running on this database. Stop every Errand process first.');
  if (hasData && !replace) {
    throw new UserError('This database already holds data. Back it up, and add --replace to overwrite it.');
  }

  // The rows go into the tables as they were then, and later migrations carry them forward.
  await client.query(DROP);
  for (const migration of SHIPPED.slice(0, count)) await runMigration(client, migration);
  await loadDump(client, file, signal);
  for (const migration of SHIPPED.slice(count)) await runMigration(client, migration);

  const unfinished = await disarm(client, manifest.takenAt);
  await client.query(RECORD, [platforms, vault.seal(String(Date.now())), { takenAt: manifest.takenAt, ...unfinished }]);
  await client.query(`ANALYZE ${TABLES.join(', ')}`);
  signal.throwIfAborted();
  await client.query('COMMIT');
  return unfinished;
}
