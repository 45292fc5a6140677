// Usage: node conformance-client-suite.mjs SUITE_FOLDER [FILTER]
// Runs every client scenario that a revision of MCP requires, one after another, on one private database.
import { spawnSync } from 'node:child_process';
import { chmodSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'yaml';
import { openStorage } from '../dist/src/store/storage.js';
import { createLog } from '../dist/src/support/log.js';

const [suite, filter = ''] = process.argv.slice(2);
const dataDir = mkdtempSync(join(tmpdir(), 'errand-conformance-'));
// The private cluster runs as another user under root.
chmodSync(dataDir, 0o755);
const storage = await openStorage({ dataDir, say: console.error, log: createLog('error') });
const env = { ...process.env, DATABASE_URL: storage.url, ERRAND_SECRET_KEY: storage.secretKey };
const command = `${process.execPath} ${join(import.meta.dirname, 'conformance-client.mjs')}`;

const results = [];
for (const revision of ['2025-11-25', '2026-07-28']) {
  const required = parse(readFileSync(join(suite, 'requirements', `${revision}.yaml`), 'utf8')).client;
  for (const scenario of required.filter((name) => `${revision} ${name}`.match(filter))) {
    const args = ['client', '--command', command, '--scenario', scenario, '--spec-version', revision];
    const run = spawnSync(process.execPath, [join(suite, 'dist/index.js'), ...args], { env, encoding: 'utf8' });
    results.push(run.status === 0);
    console.log(run.status === 0 ? 'ok    ' : 'FAILED', revision, scenario, run.stderr.match(/Passed: .*/)?.[0] ?? '');
    if (run.status !== 0) console.log(run.stdout, run.stderr);
  }
}
await storage.close();
rmSync(dataDir, { recursive: true });

const passed = results.filter(Boolean).length;
console.log(`${passed} of ${results.length} client scenarios pass.`);
process.exitCode = passed > 0 && passed === results.length ? 0 : 1;
