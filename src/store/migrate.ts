import { createHash, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type pg from 'pg';
import { messageOf, UserError } from '../support/errors.ts';

export interface Migration {
  name: string;
  sql: string;
}

/** The lock that Prisma's own `migrate deploy` takes, so that the two never overlap. */
export const MIGRATION_LOCK = 72707369;

const CREATE_LEDGER = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id                  varchar(36) PRIMARY KEY,
    checksum            varchar(64) NOT NULL,
    finished_at         timestamptz,
    migration_name      varchar(255) NOT NULL,
    logs                text,
    rolled_back_at      timestamptz,
    started_at          timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;
const READ_LEDGER = `
  SELECT migration_name AS name, checksum FROM _prisma_migrations
  WHERE finished_at IS NOT NULL AND rolled_back_at IS NULL`;
const RECORD = `
  INSERT INTO _prisma_migrations (id, migration_name, checksum, finished_at, applied_steps_count)
  VALUES ($1, $2, $3, clock_timestamp(), 1)`;

const checksumOf = ({ sql }: Migration) => createHash('sha256').update(sql).digest('hex');

export const readMigrations = (folder: string): Migration[] =>
  readdirSync(folder)
    .filter((name) => /^\d+_/.test(name))
    .sort()
    .map((name) => ({ name, sql: readFileSync(join(folder, name, 'migration.sql'), 'utf8') }));

export const SHIPPED = readMigrations(join(createRequire(import.meta.url).resolve('#package'), '../prisma/migrations'));

/** Applies the migrations that the database lacks, each one wholly or not at all. Any number of callers may race. */
export async function migrate(client: pg.Client, migrations = SHIPPED): Promise<void> {
  await client.query('SELECT pg_advisory_lock($1)', [MIGRATION_LOCK]);
  try {
    await client.query(CREATE_LEDGER);
    const { rows: applied } = await client.query<{ name: string; checksum: string }>(READ_LEDGER);
    for (const { name, checksum } of applied) {
      const known = migrations.find((migration) => migration.name === name);
      if (!known) {
        throw new UserError(
          `This database was set up by a newer release of Errand, or by another program: it has the migration ${name}. Upgrade Errand, or use another database.`,
        );
      }
      if (checksumOf(known) !== checksum) {
        throw new UserError(
          `This database was set up with a different version of the migration ${name}. Run the release of Errand that set it up, or use another database.`,
        );
      }
    }
    for (const migration of migrations) {
      if (!applied.some(({ name }) => name === migration.name)) await apply(client, migration);
    }
  } finally {
    await client.query('SELECT pg_advisory_unlock($1)', [MIGRATION_LOCK]);
  }
}

/** Runs and records one migration, in the caller's transaction. */
export async function runMigration(client: pg.Client, migration: Migration): Promise<void> {
  await client.query(migration.sql);
  await client.query(RECORD, [randomUUID(), migration.name, checksumOf(migration)]);
}

async function apply(client: pg.Client, migration: Migration): Promise<void> {
  await client.query('BEGIN');
  try {
    await runMigration(client, migration);
    await client.query('COMMIT');
  } catch (error) {
    await client.query('ROLLBACK');
    throw new UserError(`The migration ${migration.name} failed and was undone: ${messageOf(error)}.`);
  }
}
