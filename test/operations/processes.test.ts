import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, utimesSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { pause } from '../../src/support/time.ts';
import { calls } from '../fakes/model.ts';
import { gate, report, shown } from '../support/deployment.ts';
import { spawnErrand, until } from '../support/errand.ts';
import { deployIn } from './set-up.ts';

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

describe.concurrent('processes', () => {
  test("Compose's services get healthy, and replacing them under load loses and repeats nothing", async (context) => {
    const errand = await deployIn(context, { queue: 'redis', start: false });
    const startAll = (number, ...names) => Promise.all(names.map((name) => startService(errand, name, number)));
    const [http, ...old] = await startAll(1, 'http', 'adapters', 'workers');
    expect([http, ...old].map(({ isHealthy }) => isHealthy())).toEqual([true, true, true]);
    expect((await fetch(`${errand.url}/metrics`)).status).toBe(404);

    http.process.signal('SIGSTOP');
    utimesSync(http.heartbeat, 0, 0);
    expect(http.isHealthy()).toBe(false);
    http.process.signal('SIGCONT');

    const asked = [];
    let isReplacing = true;
    async function keepAsking(_, position) {
      while (isReplacing) {
        const order = errand.orders.create(() => pause(300 + 100 * position).then(() => 'Noted.'));
        const { chat } = await errand.ask(calls(['add_note', { id: order.id }]), report);
        await shown(chat, 'Outcome: Noted.');
        asked.push({ chat, order });
      }
    }
    const load = Promise.all(Array.from({ length: 5 }, keepAsking));
    await startAll(2, 'adapters', 'workers');
    expect(await Promise.all(old.map(({ process }) => process.end()))).toEqual([0, 0]);
    expect(old.map(({ isHealthy }) => isHealthy())).toEqual([false, false]);
    const answeredBefore = asked.length;
    await until(() => expect(asked.length).toBeGreaterThan(answeredBefore + 5));
    isReplacing = false;
    await load;

    for (const { chat, order } of asked) expect([chat.posts().length, order.calls('add_note').length]).toEqual([1, 1]);
    expect((await fetch(`${errand.url}/readyz`)).status).toBe(200);
    await until(() => expect(http.isHealthy()).toBe(true));
  });

  test('a second signal does not wait for a turn', async (context) => {
    const errand = await deployIn(context);
    const { script } = await errand.ask(() => gate().opened);
    await until(() => expect(script.requests).toHaveLength(1));
    const [draining] = errand.processes;
    draining.signal('SIGTERM');
    await until(() => expect(draining.output).toContain('A second signal exits at once'));
    await until(() => expect(draining.signal('SIGTERM')).toBe(false));
    expect(await draining.exited).toBe(143);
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
});
