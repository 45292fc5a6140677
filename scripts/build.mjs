// Builds what is out of date: Prisma's client, then dist/.
import { execFileSync } from 'node:child_process';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const filesIn = (folder) => (modifiedAt(folder) ? readdirSync(folder, { recursive: true }) : []);
const newest = (folder) =>
  Math.max(modifiedAt(folder), ...filesIn(folder).map((file) => modifiedAt(join(folder, file))));

function build(stamp, sources, [program, ...args], env) {
  if (sources.every((source) => newest(source) < modifiedAt(stamp))) return;
  execFileSync(join('node_modules/.bin', program), args, { stdio: ['ignore', 2, 2], env: { ...process.env, ...env } });
  writeFileSync(stamp, '');
}

// Generating needs no engine, but Prisma downloads one unless this names an existing file.
build('src/store/generated/.built', ['prisma/schema'], ['prisma', 'generate'], {
  PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
});
build('dist/.built', ['bin', 'src', 'adapters', 'workers', 'examples'], ['tsc', '--noCheck']);
