// Fails unless the migrations, applied in order, make the same catalogue as the schema does from nothing.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { joinCluster } from '../dist/src/store/cluster/cluster.js';
import { connect } from '../dist/src/store/cluster/connect.js';
import { migrate, readMigrations } from '../dist/src/store/migrate.js';
import { createLog } from '../dist/src/support/log.js';
import { readSchema, sqlBetween } from './schema-sql.mjs';

// The order of columns is left out, because a later migration can only append.
const CATALOGUE = `
  SELECT concat_ws(' ', 'column', relname || '.' || attname, format_type(atttypid, atttypmod),
                   CASE WHEN attnotnull THEN 'NOT NULL' END, 'DEFAULT ' || pg_get_expr(adbin, adrelid)) AS line
    FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
    LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND attnum > 0 AND NOT attisdropped
  UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
  UNION ALL SELECT concat_ws(' ', 'constraint', conrelid::regclass, conname, pg_get_constraintdef(oid))
    FROM pg_constraint WHERE connamespace = 'public'::regnamespace AND contype <> 'n'
  UNION ALL SELECT concat_ws(' ', 'enum', enumtypid::regtype, enumlabel) FROM pg_enum`;

async function catalogueAfter(url, migrations) {
  const client = await connect(url);
  try {
    await client.query('DROP SCHEMA public CASCADE; CREATE SCHEMA public');
    await migrate(client, migrations);
    return (await client.query(CATALOGUE)).rows.map(({ line }) => line);
  } finally {
    await client.end();
  }
}

const onlyIn = (where, lines, others) =>
  lines.filter((line) => !others.includes(line)).map((line) => `Only in the ${where}: ${line}`);

const folder = mkdtempSync(join(tmpdir(), 'errand-drift-'));
const { url, leave } = await joinCluster(folder, console.error, createLog('warn'));
try {
  const migrated = await catalogueAfter(url, readMigrations('prisma/migrations'));
  const declared = await catalogueAfter(url, [{ name: 'schema', sql: await sqlBetween(undefined, readSchema()) }]);
  const drift = [...onlyIn('schema', declared, migrated), ...onlyIn('migrations', migrated, declared)];
  if (drift.length > 0) {
    console.error(`${drift.join('\n')}\nThe migrations do not match the schema. Run: npm run migration NAME`);
    process.exitCode = 1;
  } else {
    console.log(
      `The migrations match the schema in all ${declared.length} columns, indexes, constraints and enum values.`,
    );
  }
} finally {
  await leave();
  rmSync(folder, { recursive: true });
}
