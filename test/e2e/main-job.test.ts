import { expect, onTestFinished, test } from 'vitest';
import { startOrdersServer } from '../../examples/orders-server.ts';
import { calls } from '../fakes/model.ts';
import { startFakeSlack } from '../fakes/slack.ts';
import { deploy, report, shown } from '../support/deployment.ts';

test('with no database set up, a refund asked in Slack shows a card, survives kill -9, and runs once', async () => {
  const sample = await startOrdersServer();
  const errand = await deploy({
    startPlatform: () => startFakeSlack({ mode: 'http' }),
    env: { DATABASE_URL: '', ERRAND_SECRET_KEY: '', ERRAND_DATA_DIR: 'data' },
    configure(config) {
      config.servers.orders.url = sample.url;
    },
  });
  onTestFinished(async () => {
    await errand.processes[0]?.end();
    await Promise.all([errand.close(), sample.close()]);
  });

  const { chat } = await errand.ask(calls(['refund_order', { id: '1002', amount: 40 }]), report);
  const approve = await chat.button('Approve');
  await errand.kill();
  const restarted = await errand.start();

  await Promise.all([approve('alice'), approve('alice')]);
  await shown(chat, 'Outcome:');
  await shown(chat, /Approved by .+ It ran\./);
  expect((await errand.cli(['run', 'get_order', 'id=1002'])).stdout).toContain('"refunded":40}');

  expect(await (await fetch(`${errand.url}/readyz`)).text()).toBe('ready');
  expect(await restarted.end()).toBe(0);
  expect(errand.platform.violations).toEqual([]);
});
