// Turns Prisma schemas into SQL with the WebAssembly schema engine, which needs no download.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import * as bindings from '@prisma/schema-engine-wasm/schema_engine_bg';

const SCHEMA_FOLDER = 'prisma/schema';

/** Every file of the schema as one text. */
export const readSchema = () =>
  readdirSync(SCHEMA_FOLDER)
    .filter((name) => name.endsWith('.prisma'))
    .sort()
    .map((name) => readFileSync(join(SCHEMA_FOLDER, name), 'utf8'))
    .join('\n');

async function loadEngine(schema) {
  const file = new URL('schema_engine_bg.wasm', import.meta.resolve('@prisma/schema-engine-wasm'));
  const { instance } = await WebAssembly.instantiate(readFileSync(file), { './schema_engine_bg.js': bindings });
  bindings.__wbg_set_wasm(instance.exports);
  instance.exports.__wbindgen_start();
  // The engine insists on a database, though comparing two schemas needs none. This one has no rows.
  const noRows = async () => ({ columnNames: [], columnTypes: [], rows: [] });
  const driver = { provider: 'postgres', adapterName: 'none' };
  const connection = {
    ...driver,
    queryRaw: noRows,
    executeRaw: async () => 0,
    executeScript: noRows,
    startTransaction: noRows,
    dispose: noRows,
  };
  const factory = bindMigrationAwareSqlAdapterFactory({
    ...driver,
    connect: async () => connection,
    connectToShadowDb: async () => connection,
  });
  return bindings.SchemaEngine.new({ datamodels: [['schema.prisma', schema]] }, () => {}, factory);
}

const target = (content) =>
  content ? { tag: 'schemaDatamodel', files: [{ path: 'schema.prisma', content }] } : { tag: 'empty' };

/** The SQL that leads from one schema (or from nothing) to another. Undefined when they do not differ. */
export async function sqlBetween(before, after) {
  const engine = await loadEngine(after);
  const { exitCode, stdout } = await engine.diff({
    from: target(before),
    to: target(after),
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  return exitCode === 0 ? undefined : `${stdout.trimEnd()}\n`;
}
