import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, utimesSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { pause } from '../../src/support/time.ts';
import { calls } from '../fakes/model.ts';
import { gate, report, shown, useDeployment } from '../support/deployment.ts';
import { spawnErrand, until } from '../support/errand.ts';
import { deployIn, onSlack } from './set-up.ts';

const { services } = parse(readFileSync('docker-compose.yml', 'utf8'), { merge: true });

/** Runs a Compose service's command and health check as plain processes, with a heartbeat file of their own. */
async function startService(errand, name, number) {
  const heartbeat = join(errand.options.cwd, `${name}-${number}`);
  const local = (word) => word.replace('/tmp/heartbeat', heartbeat);
  const { command, healthcheck } = services[name];
  const isHealthy = () => spawnSync('sh', ['-c', local(healthcheck.test[1])]).status === 0;
  expect([command[0], isHealthy()]).toEqual(['start', false]);
  const process = await errand.start(command.slice(1).map(local));
  return { process, heartbeat, isHealthy };
}

describe("Compose's services", () => {
  const errand = useDeployment({
    startPlatform: onSlack,
    queue: 'redis',
    start: false,
    // Calls stay out while new processes start.
    configure: (config) => Object.assign(config.servers.orders, { timeout: '2m' }),
  });
  const startAll = (number, ...names) => Promise.all(names.map((name) => startService(errand, name, number)));
  let http, old, workers;
  beforeAll(async () => {
    [http, ...old] = await startAll(1, 'http', 'adapters', 'workers');
    workers = old[1];
  });

  test('are healthy while they run', async () => {
    expect([http, ...old].map(({ isHealthy }) => isHealthy())).toEqual([true, true, true]);
    expect((await fetch(`${errand.url}/metrics`)).status).toBe(404);

    http.process.signal('SIGSTOP');
    utimesSync(http.heartbeat, 0, 0);
    expect(http.isHealthy()).toBe(false);
    http.process.signal('SIGCONT');
  });

  test('are replaced under load, losing and repeating nothing', async () => {
    const asked = [];
    let isReplacing = true;
    const ending = gate();
    // One person asks throughout. The others' first calls are out until the old processes have been told to end.
    async function keepAsking(_, position) {
      while (isReplacing) {
        const order = errand.orders.create(async () => {
          await Promise.all([pause(300 + 100 * position), position > 0 && ending.opened]);
          return 'Noted.';
        });
        const { chat } = await errand.ask(calls(['add_note', { id: order.id }]), report);
        if (position > 0) await ending.opened;
        await shown(chat, 'Outcome: Noted.');
        asked.push({ chat, order });
      }
    }
    const load = Promise.all(Array.from({ length: 5 }, keepAsking));
    await until(() => expect(errand.orders.calls.length).toBeGreaterThanOrEqual(5));
    [, workers] = await startAll(2, 'adapters', 'workers');
    const exits = Promise.all(old.map(({ process }) => process.end()));
    await until(() => expect(old[1].process.output).toContain('A second signal exits at once'));
    ending.open();
    expect(await exits).toEqual([0, 0]);
    expect(old.map(({ isHealthy }) => isHealthy())).toEqual([false, false]);
    const answeredBefore = asked.length;
    await until(() => expect(asked.length).toBeGreaterThan(answeredBefore + 5));
    isReplacing = false;
    await load;

    for (const { chat, order } of asked) expect([chat.posts().length, order.calls('add_note').length]).toEqual([1, 1]);
    expect((await fetch(`${errand.url}/readyz`)).status).toBe(200);
    await until(() => expect(http.isHealthy()).toBe(true));
  });

  test('do not wait for a turn after a second signal', async () => {
    const { script } = await errand.ask(() => gate().opened);
    await until(() => expect(script.requests).toHaveLength(1));
    const draining = workers.process;
    draining.signal('SIGTERM');
    await until(() => expect(draining.output).toContain('A second signal exits at once'));
    await until(() => expect(draining.signal('SIGTERM')).toBe(false));
    expect(await draining.exited).toBe(143);
  });
});

test('a signal during start-up is obeyed, though a platform has not answered', async (context) => {
  const silent = createServer();
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  context.onTestFinished(() => void silent.close());
  const env = { TELEGRAM_BOT_TOKEN: '1:token', TELEGRAM_API_URL: `http://127.0.0.1:${silent.address().port}` };
  const errand = await deployIn(context, { startPlatform: undefined, start: false, env });
  const starting = spawnErrand(['start'], errand.options);
  await once(silent, 'request');
  expect(await starting.end()).toBe(0);
  expect(starting.output).not.toMatch(/Errand is running|Could not reach/);
});
