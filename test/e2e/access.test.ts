import { expect, test } from 'vitest';
import { calls } from '../fakes/model.ts';
import { startFakeTelegram } from '../fakes/telegram.ts';
import { report, shown, useDeployment } from '../support/deployment.ts';

const errand = useDeployment({
  startPlatform: startFakeTelegram,
  configure: (config) => Object.assign(config, { admins: [], spaces: [] }),
});

test('the first admin claims the role with the printed code, once, and guesses are throttled', async () => {
  const [code] = errand.processes[0].stdout.match(/(?<=\/errand claim )\S+/);
  const claim = async (who, guess) => (await errand.platform.direct(who).command(who, `claim ${guess}`)).text;
  for (let guess = 0; guess < 5; guess++) expect(await claim('stranger', 'AAAA-AAAA-AAAA')).toContain('not the code');
  expect(await claim('stranger', code)).toContain('Too many');
  expect(await claim('admin', code.toLowerCase())).toContain('You are now an Errand admin');
  expect(await claim('bob', code)).toContain('already has an admin');
});

test('a group is closed until opened; as a community it gets only its tools, and an admin approves', async () => {
  const order = errand.orders.create();
  const { chat, script } = await errand.ask(
    calls(['add_note', { id: order.id }], ['refund_order', { id: order.id, amount: 5 }]),
    report,
  );
  await shown(chat, 'not open here');
  expect(script.requests).toEqual([]);

  expect((await chat.command('admin', 'space add')).text).toContain('open as a community');
  await chat.say('alice', script.cue, { mention: 'bot' });
  const approve = await chat.button('Approve');
  expect(JSON.stringify(script.requests[0].tools)).not.toContain('add_note');
  expect((await approve('alice')).text).toContain('Only an Errand admin');
  await approve('admin');
  await shown(chat, 'Refunded 5');
  expect(order.calls('add_note')).toEqual([]);
});

test('an approval given after its space was closed runs nothing', async () => {
  const chat = errand.platform.thread();
  const order = errand.orders.create();
  await chat.command('admin', 'space add team');
  await chat.say('alice', errand.model.script(calls(['refund_order', { id: order.id, amount: 5 }]), report).cue, {
    mention: 'bot',
  });
  const approve = await chat.button('Approve');
  await chat.command('admin', 'space remove');
  await approve('alice');
  await shown(chat, 'Withdrawn. It did not run.');
  expect(order.calls('refund_order')).toEqual([]);
});
