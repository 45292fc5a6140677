import { Redis } from 'ioredis';
import { expect, test } from 'vitest';
import { createDatabase, createRedisUrl, query } from '../support/services.ts';

test('each test database is migrated and apart from the others', async () => {
  const [one, other] = await Promise.all([createDatabase(), createDatabase()]);
  await query(one, 'DELETE FROM _prisma_migrations');
  expect(await query(other, 'SELECT migration_name FROM _prisma_migrations')).toContainEqual({
    migration_name: '0001_init',
  });
});

test('each Redis URL is apart from the others', async () => {
  const [one, other] = (await Promise.all([createRedisUrl(), createRedisUrl()])).map((url) => new Redis(url));
  await one.set('key', 'value');
  expect([await one.dbsize(), await other.dbsize()]).toEqual([1, 0]);
  await Promise.all([one.quit(), other.quit()]);
});
