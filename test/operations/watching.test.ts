import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { startFakeDiscord } from '../fakes/discord.ts';
import { calls, MODEL_KEY, refusal } from '../fakes/model.ts';
import { startFakeTelegram } from '../fakes/telegram.ts';
import { report, shown, useDeployment } from '../support/deployment.ts';
import { runErrand } from '../support/errand.ts';
import { createDatabase, freePort } from '../support/services.ts';
import { onSlack } from './set-up.ts';

const METRICS_TOKEN = 'token-for-prometheus';
const errand = useDeployment({
  startPlatform: onSlack,
  env: { ERRAND_METRICS_TOKEN: METRICS_TOKEN, ERRAND_LOG_LEVEL: 'debug' },
});

const getMetrics = (token) => fetch(`${errand.url}/metrics`, { headers: { authorization: `Bearer ${token}` } });
async function scrape() {
  const lines = (await (await getMetrics(METRICS_TOKEN)).text()).match(/^errand_.+/gm);
  return Object.fromEntries(lines.map((line) => line.split(' ')).map(([series, value]) => [series, Number(value)]));
}
const modelFailures = () => `errand_model_failures_total{bot="main",model="${errand.options.env.ERRAND_MODEL}"}`;

test('metrics count each turn and call once, however late it ends, and are only for the bearer', async () => {
  expect((await getMetrics('a-guess')).status).toBe(401);
  const broken = errand.orders.create(() => Promise.reject(new Error('No such order')));
  const failing = await errand.ask(calls(['get_order', { id: broken.id }], ['made_up', {}]), report);
  const refused = await errand.ask(refusal(401, 'No'));
  const waiting = await errand.askForRefund();
  await Promise.all([shown(failing.chat, 'Outcome:'), shown(refused.chat, 'refused my key')]);
  const approve = await waiting.chat.button('Approve');

  const counted = {
    'errand_turns_total{bot="main",outcome="answered",platform="slack"}': 1,
    [modelFailures()]: 1,
    'errand_tool_failures_total{tool="orders/get_order"}': 1,
    'errand_tool_calls_total{tool="",status="refused"}': 1,
    'errand_open_requests{status="pending"}': 1,
    'errand_queue_wait_seconds_bucket{le="+Inf"}': 2,
    'errand_turn_seconds_bucket{le="300"}': 2,
    errand_turn_seconds_count: 2,
    errand_open_turns: 1,
  };
  expect(await scrape()).toMatchObject(counted);

  // As if the rows were some minutes old at the first scrape.
  await errand.sql(`DELETE FROM "Note" WHERE key = 'metrics'`);
  for (const table of ['Turn', 'AgentToolExecution']) {
    await errand.sql(`UPDATE "${table}" SET "createdAt" = "createdAt" - interval '200 s'`);
  }
  for (const metrics of [...(await Promise.all([scrape(), scrape()])), await scrape()]) {
    expect(metrics).toMatchObject({ ...counted, 'errand_queue_wait_seconds_bucket{le="120"}': 0 });
  }

  await approve('alice');
  await shown(waiting.chat, 'Outcome:');
  for (const metrics of [await scrape(), await scrape()]) {
    expect(metrics).toMatchObject({
      'errand_turns_total{bot="main",outcome="answered",platform="slack"}': 2,
      'errand_tool_calls_total{tool="orders/refund_order",status="succeeded"}': 1,
      errand_queue_wait_seconds_count: 3,
      errand_turn_seconds_count: 2,
      errand_open_turns: 0,
    });
  }
});

test('a model failure is counted also when a retry or the fallback makes it good', async () => {
  const before = await scrape();
  const answers = [refusal(500, 'Down'), refusal(500, 'Down'), 'At last.'];
  await shown((await errand.ask(() => answers.shift())).chat, 'At last.');
  expect((await scrape())[modelFailures()]).toBe(before[modelFailures()] + 2);

  await errand.reconfigure(({ bots }) => {
    bots.backed = { model: 'anthropic:keyless', fallbackModel: errand.options.env.ERRAND_MODEL };
  });
  const chat = errand.platform.thread();
  await chat.say('alice', `backed: ${errand.model.script('From the fallback.').cue}`, { mention: 'bot' });
  await shown(chat, 'From the fallback.');
  expect(await scrape()).toMatchObject({ 'errand_model_failures_total{bot="backed",model="anthropic:keyless"}': 1 });
  await errand.reconfigure(({ bots }) => delete bots.backed);
});

test("logs are JSON, carry the turn's id, and hold no secret or message text when things fail", async () => {
  const WORDS = 'confidential-merger';
  const failures = [refusal(500, `Key ${MODEL_KEY} failed on ${WORDS}`), { chunks: [{ not: WORDS }] }];
  const script = errand.model.script(() => failures.shift() ?? `All about ${WORDS}.`);
  const chat = errand.platform.thread();
  chat.spoilSend('error');
  await chat.say('alice', `${WORDS} ${script.cue}`, { mention: 'bot' });
  await shown(chat, `All about ${WORDS}.`);

  const [{ id }] = await errand.sql('SELECT max(id)::int AS id FROM "Turn"');
  const { stdout, output } = errand.processes[0];
  const lines = output
    .replace(stdout, '')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines.filter(({ turn, model }) => turn === id && model)).toHaveLength(2);
  const { SLACK_BOT_TOKEN, SLACK_APP_TOKEN, ERRAND_SECRET_KEY, DATABASE_URL } = errand.options.env;
  const secrets = [MODEL_KEY, SLACK_BOT_TOKEN, SLACK_APP_TOKEN, ERRAND_SECRET_KEY, new URL(DATABASE_URL).password];
  for (const hidden of [WORDS, ...secrets]) expect(output).not.toContain(hidden);
});

test('a secret that an error echoes is taken out of the log', () => {
  const program = `import { createLog } from './dist/src/support/log.js';
    createLog('info', process.env).warn({ error: new Error('Refused ' + process.env.ORDERS_TOKEN) }, 'Failed');`;
  const { stderr } = spawnSync(process.execPath, ['--input-type=module'], {
    input: program,
    env: { ORDERS_TOKEN: 'a"quoted"token' },
    encoding: 'utf8',
  });
  expect(JSON.parse(stderr).error.message).toBe('Refused [secret]');
  expect(stderr).not.toContain('quoted');
});

/** The fake Slack, as it answers for an app that has only these scopes. */
async function slackWithScopes(scopes) {
  const proxy = createServer((incoming, response) => {
    const { url, method, headers } = incoming;
    const passed = request(new URL(url, errand.platform.env.SLACK_API_URL), { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, { ...answer.headers, 'x-oauth-scopes': scopes })),
    );
    incoming.pipe(passed);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  return `http://127.0.0.1:${proxy.address().port}/api/`;
}

test('doctor passes what works, and names each failure with its fix', async () => {
  const [discord, telegram] = await Promise.all([
    startFakeDiscord({ messageContent: false }),
    startFakeTelegram({ privacyMode: true, groups: 1 }),
  ]);
  onTestFinished(() => Promise.all([discord.close(), telegram.close()]));
  const doctor = (env) =>
    runErrand(['doctor'], { ...errand.options, env: { ...errand.options.env, ERRAND_PUBLIC_URL: errand.url, ...env } });
  const closedPort = await freePort();
  const [well, ill, noDatabase] = await Promise.all([
    doctor({ ...discord.env, ...telegram.env }),
    doctor({
      DATABASE_URL: await createDatabase(),
      REDIS_URL: `redis://127.0.0.1:${closedPort}`,
      OPENAI_API_KEY: 'sk-wrong-key',
      ERRAND_ALLOW_HOSTS: '',
      SLACK_API_URL: await slackWithScopes('commands'),
      SLACK_APP_TOKEN: 'xapp-wrong',
      ...telegram.env,
      TELEGRAM_BOT_TOKEN: '1:wrong-token',
    }),
    doctor({ DATABASE_URL: `postgres://errand:hidden@127.0.0.1:${closedPort}/errand` }),
  ]);

  expect(well).toMatchObject({ code: 0 });
  expect(well.stdout).toMatch(/discord.+Message Content Intent.+Privacy mode.+It answered.+job went through/s);
  expect(well.stdout).toMatch(/orders: It lists 3 tools.+reaches this deployment.+Every role is running/s);

  expect(ill.code).toBe(1);
  expect(ill.stdout).toMatch(
    /FAIL {2}Platform slack: The app lacks .*chat:write.+reinstall it\.\n.+refused SLACK_APP_TOKEN/,
  );
  expect(ill.stdout).toMatch(/FAIL {2}Platform telegram: .+@BotFather/);
  expect(ill.stdout).toMatch(/FAIL {2}Model .+OPENAI_API_KEY/);
  expect(ill.stdout).toMatch(/FAIL {2}Queue: .+REDIS_URL/);
  expect(ill.stdout).toMatch(/FAIL {2}Tool server orders: .+ERRAND_ALLOW_HOSTS/);
  expect(ill.stdout).toMatch(/FAIL {2}Public URL: .+not as this deployment/);

  expect(noDatabase.code).toBe(1);
  expect(noDatabase.stdout).toMatch(/FAIL {2}Database: .+DATABASE_URL.+ok {4}Platform slack.+ok {4}Model/s);
  expect(ill.output + noDatabase.output).not.toMatch(/sk-wrong-key|xapp-wrong|wrong-token|hidden/);
});
