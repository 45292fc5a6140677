import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { rotateKey } from '../../src/accounts/rotate.ts';
import { keptSecretKey } from '../../src/store/cluster/data-dir.ts';
import { openDatabase } from '../../src/store/database.ts';
import { openSession } from '../../src/store/session.ts';
import { createVault } from '../../src/store/vault.ts';
import { runErrand, scratchFolder } from '../support/errand.ts';
import { createDatabase, query } from '../support/services.ts';

const [OLD, NEW] = ['ab'.repeat(32), 'cd'.repeat(32)];
const log = pino({ level: 'silent' });

/** A process with secrets in a table that Errand knows nothing of. With no key, it keeps one in a file. */
async function setUp(key) {
  const [url, dataDir] = [await createDatabase(), scratchFolder()];
  const [database, session] = [openDatabase(url, log), await openSession(url, log)];
  onTestFinished(async () => {
    await Promise.all([database.close(), session.close()]);
    rmSync(dataDir, { recursive: true });
  });
  const vault = createVault(key ?? keptSecretKey(dataDir));
  const [plain, inJson, inList] = ['plain', 'in JSON', 'in a list'].map(vault.seal);
  await query(url, 'CREATE TABLE "Extra" (plain text, document jsonb, list text[], said text)');
  await query(
    url,
    'INSERT INTO "Extra" VALUES ($1, $2, $3, $4)',
    plain,
    { a: { b: inJson } },
    [inList],
    'signed, sealed:delivered',
  );

  async function readWith(keys) {
    const [{ plain, document, list, said }] = await query(url, 'SELECT * FROM "Extra"');
    return [...[plain, document.a.b, ...list].map(createVault(keys).open), said];
  }
  const core = { database, session, vault, env: { ERRAND_SECRET_KEY: key, ERRAND_DATA_DIR: dataDir } };
  return { core, url, dataDir, readWith };
}

const CONTENT = ['plain', 'in JSON', 'in a list', 'signed, sealed:delivered'];

test('every sealed value in every table moves to the new key, and the process goes on with it', async () => {
  const { core, readWith } = await setUp(OLD);
  await expect(rotateKey(core, 'test:1', OLD)).rejects.toThrow('ERRAND_NEW_SECRET_KEY');
  await rotateKey(core, 'test:1', NEW);
  expect(await readWith(NEW)).toEqual(CONTENT);
  await expect(readWith(OLD)).rejects.toThrow('not the key');
  expect(createVault(NEW).open(core.vault.seal('later'))).toBe('later');
});

test('it refuses while another process runs', async () => {
  const { core, url, readWith } = await setUp(OLD);
  const other = await openSession(url, log);
  onTestFinished(other.close);
  await expect(rotateKey(core, 'test:1', NEW)).rejects.toThrow('Stop Errand first');
  expect(await readWith(OLD)).toEqual(CONTENT);
});

test('the key file opens everything after a failure before the commit and after it, and a rerun finishes', async () => {
  const { core, url, dataDir, readWith } = await setUp();
  const first = keptSecretKey(dataDir);
  await query(url, `ALTER TABLE "Extra" ADD CONSTRAINT stuck CHECK (list IS NULL) NOT VALID`);
  await expect(rotateKey(core, 'test:1')).rejects.toThrow('stuck');
  expect(await readWith(keptSecretKey(dataDir))).toEqual(CONTENT);

  await query(url, 'ALTER TABLE "Extra" DROP CONSTRAINT stuck');
  const dying = {
    rekey() {
      throw new Error('Died');
    },
  };
  await expect(rotateKey({ ...core, vault: dying }, 'test:1')).rejects.toThrow('Died');
  expect(await readWith(keptSecretKey(dataDir))).toEqual(CONTENT);

  await rotateKey(core, 'test:1');
  expect(keptSecretKey(dataDir)).toMatch(/^[\da-f]{64}$/);
  expect(await readWith(keptSecretKey(dataDir))).toEqual(CONTENT);
  await expect(readWith(first)).rejects.toThrow('not the key');
  expect(readFileSync(join(dataDir, 'secret.key.retired'), 'utf8')).toContain(first);
});

test('the shell command leaves a database that opens with the new key', async () => {
  const [url, dataDir] = [await createDatabase(), scratchFolder()];
  onTestFinished(() => rmSync(dataDir, { recursive: true }));
  const run = (args, env) => runErrand(args, { cwd: dataDir, env: { DATABASE_URL: url, ...env } });
  const rotated = await run(['secrets', 'rotate'], { ERRAND_SECRET_KEY: OLD, ERRAND_NEW_SECRET_KEY: NEW });
  expect(rotated).toMatchObject({ code: 0, output: expect.not.stringContaining(NEW) });
  expect(await run(['config', 'export'], { ERRAND_SECRET_KEY: NEW })).toMatchObject({ code: 0 });
});
