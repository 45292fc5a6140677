import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

test('the drift check fails on a change to the schema until a migration of just that change is written', () => {
  const cwd = mkdtempSync(join(tmpdir(), 'errand-schema-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const run = (script, ...args) =>
    spawnSync(process.execPath, [resolve('scripts', script), ...args], { cwd, encoding: 'utf8' });
  cpSync('prisma', join(cwd, 'prisma'), { recursive: true });
  writeFileSync(join(cwd, 'prisma/schema/extra.prisma'), 'model Extra {\n  id Int @id\n}\n');

  expect(run('check-migrations.mjs')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Only in the schema: column Extra.id integer NOT NULL'),
  });

  const [file] = run('migration.mjs', 'extra').stdout.match(/prisma\S+/);
  expect(readFileSync(join(cwd, file), 'utf8').match(/CREATE TABLE \S+/g)).toEqual(['CREATE TABLE "Extra"']);
  expect(run('check-migrations.mjs').status).toBe(0);
  expect(run('migration.mjs', 'again').stderr).toContain('needs no migration');
});
