import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { startFakeSlack } from '../fakes/slack.ts';
import { deploy } from '../support/deployment.ts';
import { BIN } from '../support/errand.ts';
import { freePort } from '../support/services.ts';

const NO_MODEL = { ERRAND_MODEL: '', OPENAI_API_KEY: '' };

async function deployIn({ onTestFinished }, options) {
  const errand = await deploy({ start: false, ...options });
  onTestFinished(errand.close);
  return errand;
}

describe.concurrent('with nothing configured', () => {
  test('the demo has no pretend model, runs a tool through a card that outlives the terminal, and is not exported', async (context) => {
    const errand = await deployIn(context, { env: NO_MODEL });
    rmSync(join(errand.options.cwd, 'errand.yaml'));
    const first = await errand.cli(['chat'], 'Hello\n/errand run refund_order id=1001 amount=20\n');
    expect(first.stdout).toMatch(/demo bot.+ERRAND_MODEL=.+I have no model yet.+Run refund_order on sample-orders\?/s);
    const second = await errand.cli(['chat'], '2\n/errand run refund_order id=1001 amount=5\napprove\n');
    expect(second.stdout).toMatch(/amount: 20.+Denied by.+amount: 5.+It ran\..+"refunded":5/s);
    expect((await errand.cli(['config', 'export'])).stdout).toBe('{}\n');
  });

  test("the demo answers the question that it suggests, shows its own settings, and changes nobody's", async (context) => {
    const errand = await deployIn(context, { env: NO_MODEL });
    rmSync(join(errand.options.cwd, 'errand.yaml'));
    const lines = ['How do I connect Slack?', '/errand bot show demo', '/errand admin add slack:U0ADMIN', '/help'];
    const { stdout } = await errand.cli(['chat'], `${lines.join('\n')}\n`);
    expect(stdout).toMatch(/word for word:.+errand setup slack.+demo is on.+settings are fixed.+For admins:/s);
    expect((await errand.cli(['config', 'export'])).stdout).toBe('{}\n');
  });

  test('a start without a terminal serves, and says how to add a model and a platform', async (context) => {
    const errand = await deployIn(context, { env: NO_MODEL });
    rmSync(join(errand.options.cwd, 'errand.yaml'));
    const { stdout } = await errand.start();
    expect(stdout).toMatch(/ERRAND_MODEL=.+errand setup slack/s);
    expect((await fetch(`${errand.url}/healthz`)).status).toBe(200);
    expect(await (await fetch(errand.url)).text()).toContain('/errand console');
  });

  test('setup checks each token, asks again after a wrong one, and writes a private .env', async (context) => {
    const slack = await startFakeSlack({ mode: 'socket' });
    context.onTestFinished(slack.close);
    const { SLACK_API_URL, SLACK_BOT_TOKEN, SLACK_APP_TOKEN } = slack.env;
    const errand = await deployIn(context, { env: { SLACK_API_URL } });
    const file = join(errand.options.cwd, '.env');
    writeFileSync(file, '# mine\nSLACK_BOT_TOKEN=old\nOTHER=1\n');

    const { code, output } = await errand.cli(
      ['setup', 'slack'],
      `xoxb-wrong\n${SLACK_BOT_TOKEN}\n${SLACK_APP_TOKEN}\n`,
    );
    expect({ code, output }).toMatchObject({ code: 0, output: expect.stringContaining('manifest_json=') });
    expect(output).not.toContain(SLACK_BOT_TOKEN);
    expect(readFileSync(file, 'utf8')).toBe(
      `# mine\nOTHER=1\nSLACK_BOT_TOKEN=${SLACK_BOT_TOKEN}\nSLACK_APP_TOKEN=${SLACK_APP_TOKEN}\n`,
    );
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect((await errand.start()).stdout).toContain('for slack');
  });

  test('a setup that runs out of room leaves .env as it was', async (context) => {
    const slack = await startFakeSlack({ mode: 'socket' });
    context.onTestFinished(slack.close);
    const { SLACK_API_URL, SLACK_BOT_TOKEN, SLACK_APP_TOKEN } = slack.env;
    const { cwd, env } = (await deployIn(context, { env: { SLACK_API_URL } })).options;
    writeFileSync(join(cwd, '.env'), 'OTHER=1\n');

    const script = ['-c', 'ulimit -f 0; exec "$@"', 'sh', process.execPath, BIN, 'setup', 'slack'];
    const setup = spawn('/bin/sh', script, { cwd, env, stdio: ['pipe', 'ignore', 'pipe'] });
    setup.stdin.end(`${SLACK_BOT_TOKEN}\n${SLACK_APP_TOKEN}\n`);
    const complaint = await text(setup.stderr);
    expect(readFileSync(join(cwd, '.env'), 'utf8')).toBe('OTHER=1\n');
    expect(readdirSync(cwd).sort()).toEqual(['.env', 'errand.yaml']);
    expect(complaint).toMatch(/^Cannot write \.env.+\n$/);
  });
});

describe.concurrent('a start that cannot work says why in one sentence', () => {
  async function refusal(context, options) {
    const { code, output } = await (await deployIn(context, options)).cli(['start']);
    expect({ code, lines: output.trim().split('\n') }).toEqual({ code: 1, lines: [expect.any(String)] });
    return output;
  }

  test('for a busy port', async (context) => {
    const occupant = createServer().listen(0, '127.0.0.1');
    await once(occupant, 'listening');
    context.onTestFinished(() => void occupant.close());
    expect(await refusal(context, { env: { PORT: occupant.address().port } })).toMatch(/Port \d+ is in use.+PORT/);
  });

  test('for a wrong Slack token', async (context) => {
    const options = { startPlatform: () => startFakeSlack({ mode: 'http' }), env: { SLACK_BOT_TOKEN: 'xoxb-wrong' } };
    expect(await refusal(context, options)).toContain('SLACK_BOT_TOKEN');
  });

  test('for a Redis that is not there', async (context) => {
    expect(await refusal(context, { env: { REDIS_URL: `redis://:hunter2@127.0.0.1:${await freePort()}` } })).toMatch(
      /^(?!.*hunter2).*REDIS_URL/,
    );
  });

  test('for a bad variable', async (context) => {
    expect(await refusal(context, { env: { ERRAND_MODEL: 'gpt' } })).toContain('ERRAND_MODEL: write provider:model');
  });

  test('for the wrong secret key', async (context) => {
    const errand = await deployIn(context, {});
    await errand.cli(['config', 'export']);
    errand.options.env.ERRAND_SECRET_KEY = 'cd'.repeat(32);
    expect(await errand.cli(['start'])).toMatchObject({
      code: 1,
      output: expect.stringMatching(/^ERRAND_SECRET_KEY is not the key.+\n$/),
    });
  });

  test('while a tool server that is down is only reported', async (context) => {
    const url = `http://127.0.0.1:${await freePort()}/mcp`;
    const errand = await deployIn(context, { configure: (config) => Object.assign(config.servers.orders, { url }) });
    expect((await errand.start()).output).toMatch(/orders.+connect|connect.+orders/i);
  });
});
