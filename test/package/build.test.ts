import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';

test('builds that race do the work once, in silence, and a later one drops what has no source', async () => {
  const cwd = fs.mkdtempSync(join(tmpdir(), 'errand-build-'));
  onTestFinished(() => fs.rmSync(cwd, { recursive: true }));
  for (const path of ['package.json', 'tsconfig.json', 'prisma.config.ts', 'prisma/schema', 'src/support']) {
    fs.cpSync(path, join(cwd, path), { recursive: true });
  }
  for (const entry of ['bin/errand.ts', 'src/documents/thread-entry.ts'])
    fs.cpSync('src/support/errors.ts', join(cwd, entry));
  fs.symlinkSync(resolve('node_modules'), join(cwd, 'node_modules'));
  const build = () => promisify(execFile)(process.execPath, [resolve('scripts/build.mjs')], { cwd });
  const builtAt = (name) => fs.statSync(join(cwd, 'dist/src/support', name), { throwIfNoEntry: false })?.mtimeMs;

  const racers = await Promise.all([build(), build()]);
  expect(racers.map(({ stdout }) => stdout)).toEqual(['', '']);
  expect(racers.filter(({ stderr }) => stderr.includes('Generated Prisma Client'))).toHaveLength(1);

  const first = builtAt('token.js');
  await build();
  expect(builtAt('token.js')).toBe(first);

  fs.rmSync(join(cwd, 'src/support/token.ts'));
  await build();
  expect([builtAt('token.js'), builtAt('errors.js')]).toEqual([undefined, expect.any(Number)]);
});
