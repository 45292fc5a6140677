import { expect, test } from 'vitest';
import { startFakeDiscord } from '../fakes/discord.ts';
import { calls } from '../fakes/model.ts';
import { startFakeSlack } from '../fakes/slack.ts';
import { startFakeTelegram } from '../fakes/telegram.ts';
import { startToolServer } from '../fakes/tool-server.ts';
import { deploy, report, shown } from '../support/deployment.ts';
import { until } from '../support/errand.ts';

const TOKEN = 'token-that-only-a-form-may-see';

/** Telegram has no form for a secret, so the reply links to a page, and the next step arrives in the admin's DM. */
async function submitOnTheWeb({ platform }, reply) {
  const [link] = reply.text.match(/http:\/\/127\.0\.0\.1:\d+\/form\/[\w-]+/);
  expect(await (await fetch(link)).text()).toContain('type="password"');
  expect((await fetch(link, { method: 'POST', body: new URLSearchParams({ token: TOKEN }) })).status).toBe(200);
  return { click: async (label) => (await platform.direct('admin').button(label))('admin') };
}

test.concurrent.for([
  ['Slack', () => startFakeSlack({ mode: 'socket' })],
  ['Discord', startFakeDiscord],
  ['Telegram', startFakeTelegram],
])(
  'on %s, commands and clicks lead from an empty deployment to an approved call',
  async ([, startPlatform], context) => {
    const shop = await startToolServer({
      requireHeaders: { authorization: `Bearer ${TOKEN}` },
      tools: {
        look_up: { annotations: { readOnlyHint: true }, run: () => 'It has shipped.' },
        refund: { run: () => 'Refunded in full.' },
      },
    });
    const errand = await deploy({
      startPlatform,
      configure: (config) => Object.assign(config, { admins: [], spaces: [], servers: {}, bots: {} }),
    });
    context.onTestFinished(() => Promise.all([errand.close(), shop.close()]));
    const chat = errand.platform.thread();
    const run = (text) => chat.command('admin', text);

    await errand.platform.direct('admin').command('admin', errand.processes[0].stdout.match(/claim \S+/)[0]);
    await run('space add team');
    const asked = await (await run(`server add shop ${shop.url}`)).click('Bearer token');
    const offer = await (asked.form?.submit({ Token: TOKEN }) ?? submitOnTheWeb(errand, asked));
    expect((await offer.click('All, read-only unasked')).text).toContain('main has 2 of the 2 tools of shop');
    const prompt = await run('bot set main instructions');
    // Telegram's question is on screen a moment before Errand can take its answer.
    await until(async () =>
      expect((await prompt.form.submit({ instructions: 'Be brief about refunds.' })).text).toContain('is now'),
    );

    const script = errand.model.script(calls(['look_up', {}]), calls(['refund', {}]), report);
    await chat.say('alice', script.cue, { mention: 'bot' });
    const approve = await chat.button('Approve');
    expect(shop.calls.map(({ name }) => name)).toEqual(['look_up']);
    await approve('alice');
    await shown(chat, /Outcome: .*Refunded in full/s);

    expect(shop.calls.map(({ name }) => name)).toEqual(['look_up', 'refund']);
    expect(JSON.stringify(script.requests[0])).toContain('Be brief about refunds.');
    const stored = await Promise.all(
      ['Settings', 'SettingsChange', 'Note'].map((table) => errand.sql(`TABLE "${table}"`)),
    );
    const seen = [chat.everShown(), errand.platform.direct('admin').everShown(), errand.processes[0].output];
    expect(JSON.stringify([stored, seen, script.requests])).not.toContain(TOKEN);
    expect(errand.platform.violations).toEqual([]);
  },
);
