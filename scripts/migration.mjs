// `npm run migration NAME` writes the SQL for what changed in the schema since the last migration.
// Each migration keeps a snapshot of the schema that it leads to, for the next one to start from.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readSchema, sqlBetween } from './schema-sql.mjs';

const FOLDER = 'prisma/migrations';
const SNAPSHOT = 'schema.snapshot';

function fail(message) {
  console.error(message);
  process.exit(1);
}

const name = process.argv[2] ?? '';
if (!/^\w+$/.test(name)) fail('Name the migration in letters, digits and underscores: npm run migration add_reminders');

const last = readdirSync(FOLDER)
  .filter((entry) => /^\d+_/.test(entry))
  .sort()
  .at(-1);
const schema = readSchema();
const sql = await sqlBetween(last && readFileSync(join(FOLDER, last, SNAPSHOT), 'utf8'), schema);
if (!sql) fail(`The schema needs no migration after ${last}.`);

const number = String(Number.parseInt(last ?? '0', 10) + 1).padStart(4, '0');
const folder = join(FOLDER, `${number}_${name}`);
mkdirSync(folder);
writeFileSync(join(folder, 'migration.sql'), sql);
writeFileSync(join(folder, SNAPSHOT), schema);
console.log(`Wrote ${folder}/migration.sql`);
