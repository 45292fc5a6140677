import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { joinCluster } from '../../src/store/cluster/cluster.ts';
import { connect } from '../../src/store/cluster/connect.ts';
import { migrate } from '../../src/store/migrate.ts';
import { createLog } from '../../src/support/log.ts';
import { startRedis } from './redis.ts';

/** Starts the PostgreSQL and the Redis that one run of the tests shares. */
export default async function setup({ provide }) {
  const folder = mkdtempSync(join(tmpdir(), 'errand-test-'));
  const redis = await startRedis(folder);
  const cluster = await joinCluster(folder, console.error, createLog('warn'));
  async function teardown() {
    await Promise.all([cluster.leave(), redis.stop()]);
    rmSync(folder, { recursive: true });
  }

  try {
    // New databases are copies of template1.
    const template = await connect(cluster.url.replace('/postgres?', '/template1?'));
    await migrate(template).finally(() => template.end());
  } catch (error) {
    await teardown();
    throw error;
  }
  provide('postgresUrl', cluster.url);
  provide('redisUrl', redis.url);
  return teardown;
}
