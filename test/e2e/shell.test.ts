// The chat's commands as a shell and its scripts use them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { calls } from '../fakes/model.ts';
import { report, useDeployment } from '../support/deployment.ts';
import { BIN, spawnErrand, until } from '../support/errand.ts';

const errand = useDeployment({ start: false });
const shell = (line, input) => errand.cli(line.split(' '), input);

test('--help explains a command and is never taken for a value', async () => {
  expect(await shell('bot set main instructions --help')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('bot set BOT SETTING'),
  });
  expect((await shell('server -h')).stdout).toContain('server remove SERVER');
  expect((await shell('help doctor')).stdout).toContain('Usage: errand doctor');
  expect(await shell('docter')).toMatchObject({ code: 1, output: expect.stringContaining('Did you mean "doctor"?') });
});

test('run exits with 0 only if the call succeeded, and a piped export is the file alone', async () => {
  await errand.reconfigure(() => {});
  const refund = `run refund_order id=${errand.orders.create().id} amount=5`;
  expect((await shell(refund, '')).code).toBe(1);
  expect((await shell(refund, 'deny\n')).code).toBe(1);
  expect((await shell(refund, 'approve\n')).code).toBe(0);

  const { stdout } = await shell('audit kind=call export=jsonl');
  const records = stdout.trim().split('\n');
  expect(records.map((line) => JSON.parse(line).outcome)).toEqual(['succeeded', 'denied', 'withdrawn']);
});

test('a question that goes unanswered changes nothing, says so and exits with 1', async () => {
  const unanswered = { code: 1, output: expect.stringContaining('not answered') };
  await shell('bot create spare');
  expect(await shell('bot delete spare', 'yes\n')).toMatchObject(unanswered);
  expect(await shell('mcp on main', '')).toMatchObject(unanswered);
  expect((await shell('bot delete spare', 'yes\ndelete\n')).code).toBe(0);
  expect((await shell('bot list')).stdout).not.toContain('spare');
});

test('errand.yml does for errand.yaml', async () => {
  errand.config.bots.billing = {};
  errand.writeConfig();
  renameSync(join(errand.options.cwd, 'errand.yaml'), join(errand.options.cwd, 'errand.yml'));
  expect((await shell('chat billing')).stdout).toContain('You are talking to billing.');
});

test('a reader that has left, as `head` does, is no failure, while output that cannot be written is one', async () => {
  async function exportTo(output) {
    const child = spawn(process.execPath, [BIN, 'config', 'export'], { ...errand.options, stdio: ['ignore', output] });
    child.stdout?.destroy();
    const [[code], complaint] = await Promise.all([once(child, 'close'), text(child.stderr)]);
    return { code, complaint };
  }
  expect(await Promise.all([exportTo('pipe'), exportTo(openSync(BIN, 'r'))])).toEqual([
    { code: 0, complaint: '' },
    { code: 1, complaint: expect.stringMatching(/^Cannot write the output.+\n$/) },
  ]);
});

test('a log that cannot be written stops nothing', async () => {
  const script = `import { createLog } from './dist/src/support/log.js';
    const log = createLog('info');
    for (const line of ['one', 'two']) log.warn(line);`;
  const stdio = ['ignore', 'ignore', openSync(BIN, 'r')];
  expect((await once(spawn(process.execPath, ['--input-type=module', '-e', script], { stdio }), 'close'))[0]).toBe(0);
});

test('at a real terminal, a pasted line cannot approve a card that nobody has seen', async () => {
  const NODE_OPTIONS = '--import=data:text/javascript,process.stdin.isTTY=process.stdout.isTTY=true';
  const chat = spawnErrand(['chat'], { ...errand.options, env: { ...errand.options.env, NODE_OPTIONS } });
  errand.processes.push(chat);
  const order = errand.orders.create();
  const { cue } = errand.model.script(calls(['refund_order', { id: order.id, amount: 5 }]), report);
  chat.stdin.write(`${cue} How many:\n1\n`);
  await until(() => expect(chat.stdout).toMatch(/pressed no button.+Type a number|Outcome:/s));
  expect(order.calls('refund_order')).toEqual([]);
  chat.stdin.write('1\n');
  await until(() => expect(chat.stdout).toContain('Outcome: Refunded 5'));
});
