import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/store/cluster/connect.ts';
import { openDatabase } from '../../src/store/database.ts';
import { migrate, readMigrations } from '../../src/store/migrate.ts';
import { openStorage } from '../../src/store/storage.ts';
import { UserError } from '../../src/support/errors.ts';
import { createLog } from '../../src/support/log.ts';
import { createDatabase, freePort, query } from '../support/services.ts';

const open = (databaseUrl, secretKey = 'ab'.repeat(32)) =>
  openStorage({ databaseUrl, secretKey, say() {}, log: createLog('silent') });
const emptyDatabase = () => createDatabase('TEMPLATE template0');
const ledger = async (url) =>
  (await query(url, 'SELECT migration_name AS name FROM _prisma_migrations ORDER BY 1')).map(({ name }) => name);

async function changed(parts) {
  return Object.assign(new URL(await createDatabase()), parts).href;
}

async function after(statement) {
  const url = await createDatabase();
  await query(url, statement.replace('THIS', new URL(url).pathname.slice(1)));
  return url;
}

/** A real server whose version is reported as 14: the function in `public` is found before the built-in one. */
const oldServer = () =>
  after(`
    ALTER DATABASE THIS SET search_path = public, pg_catalog;
    CREATE FUNCTION public.current_setting(text) RETURNS text RETURN '140012'`);

test('starts that race on an empty database apply each migration once', async () => {
  const url = await emptyDatabase();
  await Promise.all([open(url), open(url), open(url)]);
  expect(await ledger(url)).toEqual(readMigrations('prisma/migrations').map(({ name }) => name));
});

test('a migration that fails leaves nothing behind, and the earlier ones stay', async () => {
  const url = await emptyDatabase();
  const client = await connect(url);
  onTestFinished(() => client.end());
  const good = { name: '0001_good', sql: 'CREATE TABLE one ()' };
  await expect(migrate(client, [good, { name: '0002_bad', sql: 'CREATE TABLE two (); SELECT 1/0' }])).rejects.toThrow(
    '0002_bad failed and was undone: division by zero',
  );
  await migrate(client, [good, { name: '0002_mended', sql: 'CREATE TABLE two ()' }]);
  expect(await ledger(url)).toEqual(['0001_good', '0002_mended']);
});

test.each([
  ['an unreachable server', async () => changed({ port: await freePort() }), /Cannot connect to PostgreSQL at 127/],
  ['a wrong password', () => changed({ password: 'hunter2' }), /refused the password of "errand"/],
  ['a missing database', () => changed({ pathname: 'absent' }), /has no database "absent"/],
  ['a malformed URL', () => 'postgresql://me:hunter2#@127.0.0.1/db', /must look like/],
  ['an old server', oldServer, /PostgreSQL 14, and Errand needs 15/],
  ['another encoding', () => createDatabase("TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'"), /encoded as LATIN1/],
  ['a newer release', () => after("UPDATE _prisma_migrations SET migration_name = '9999_later'"), /newer release/],
  ['an edited migration', () => after("UPDATE _prisma_migrations SET checksum = ''"), /different version of/],
])('%s is refused in words that hold no password', async (_, makeUrl, words) => {
  const url = await makeUrl();
  const error = await open(url).catch((error) => error);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toMatch(words);
  expect(error.message).not.toContain(url.match(/:(\w+)#?@/)[1]);
});

test('a database of your own needs a well-formed key', async () => {
  const url = await createDatabase();
  await expect(open(url, '')).rejects.toThrow('DATABASE_URL needs ERRAND_SECRET_KEY');
  await expect(open(url, 'short')).rejects.toThrow('must be 64 hex digits');
});

test.each(["TimeZone = 'America/New_York'", "DateStyle = 'SQL, DMY'"])(
  'times are written and read as they are in a database with %s',
  async (setting) => {
    const url = await after(`ALTER DATABASE THIS SET ${setting}`);
    const database = openDatabase(url, createLog('silent'));
    onTestFinished(database.close);
    const expiresAt = new Date('2030-02-03T04:05:06Z');
    const written = await database.prisma.note.create({ data: { key: 'key', value: '', expiresAt } });
    const read = { name: 'read', text: 'SELECT "expiresAt" FROM "Note"' };
    expect([written, ...(await database.run(read)), ...(await query(url, read.text))]).toMatchObject(
      Array(3).fill({ expiresAt }),
    );
  },
);
