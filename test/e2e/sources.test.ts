// Where an answer comes from: personal accounts, the knowledge, and a catalogue too large for the prompt.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { calls } from '../fakes/model.ts';
import { startFakeSlack } from '../fakes/slack.ts';
import { startToolServer } from '../fakes/tool-server.ts';
import { gate, postsWith, report, shown, useDeployment } from '../support/deployment.ts';
import { until } from '../support/errand.ts';

const things = [
  'invoice',
  'parcel',
  'calendar',
  'ticket',
  'contact',
  'warehouse',
  'coupon',
  'review',
  'supplier',
  'payslip',
];
const verbs = [
  'create',
  'delete',
  'list',
  'rename',
  'archive',
  'export',
  'merge',
  'share',
  'count',
  'print',
  'copy',
  'lock',
  'flag',
  'move',
  'tag',
];
const many = things.flatMap((thing) =>
  verbs.map((verb) => [`${verb}_${thing}`, { description: `${verb} a ${thing}`, run: () => `Did ${verb} ${thing}` }]),
);
const [mail, large] = await Promise.all([
  startToolServer({ tools: { inbox: { run: () => 'Subject: pay rise' } } }),
  startToolServer({ tools: Object.fromEntries(many) }),
]);
afterAll(() => Promise.all([mail.close(), large.close()]));

let relaxed;
const errand = useDeployment({
  startPlatform: () => startFakeSlack({ mode: 'http' }),
  configure(config, { options, platform }) {
    relaxed = platform.thread();
    mkdirSync(join(options.cwd, 'handbook'));
    writeFileSync(join(options.cwd, 'handbook/returns.md'), '# Returns\n\nLamps can be returned within thirty days.');
    writeFileSync(join(options.cwd, 'handbook/shipping.md'), '# Shipping\n\nChairs travel by freight.');
    config.servers.mail = {
      url: mail.url,
      auth: { type: 'bearer', account: 'personal' },
      shareResults: [relaxed.channelId],
    };
    config.servers.large = { url: large.url };
    config.bots.main.tools['mail/*'] = { confirm: false, readOnly: true };
    config.bots.library = { knowledge: ['./handbook'] };
    config.bots.terse = { knowledge: ['./handbook'], includeSources: false };
    config.bots.large = { tools: { 'large/*': { confirm: false } } };
  },
});

async function say(chat, who, text, ...steps) {
  const script = errand.model.script(...steps);
  await chat.say(who, `${text} ${script.cue}`, { mention: 'bot' });
  return script;
}

test('an answer from a personal account reaches only its owner, and others see just its words once it is shared', async () => {
  const [chat, direct, rest] = [errand.platform.thread(), errand.platform.direct('alice'), gate()];
  const { form } = await chat.command('alice', 'account connect mail');
  await form.submit({ [form.fields[0]]: 'key-of-alice' });
  async function* slowly() {
    yield 'Good news is waiting.\n\nRead ';
    await rest.opened;
    yield 'it soon.';
  }
  await say(chat, 'alice', 'Any mail?', calls(['inbox', {}]), { chunks: slowly() });
  await until(() => expect(chat.spinning()).toBe(true));
  rest.open();
  await Promise.all([shown(direct, 'Good news is waiting.'), shown(chat, 'our direct messages')]);

  const followUp = await say(chat, 'alice', 'More?', 'Still about the news.');
  const bystander = await say(chat, 'bob', 'What did it say?', 'I cannot tell.');
  await Promise.all([shown(direct, 'Still about the news.'), shown(chat, 'I cannot tell.')]);
  expect(followUp.requests[0].text).toContain('pay rise');
  expect(chat.everShown().join() + bystander.requests[0].text).not.toMatch(/news|pay rise/);

  const share = await direct.button('Share');
  await Promise.all([share('alice'), share('alice')]);
  await shown(chat, /Shared by .+Good news is waiting/s);
  const later = await say(chat, 'bob', 'And now?', 'Now I can.');
  await shown(chat, 'Now I can.');
  expect(later.requests[0].text).toMatch(/^(?!.*pay rise).*Good news is waiting/s);

  await say(relaxed, 'alice', 'Any mail?', calls(['inbox', {}]), report);
  await shown(relaxed, 'pay rise');
});

describe.concurrent('knowledge', () => {
  const isRead = () =>
    until(async () =>
      expect((await errand.platform.thread().command('admin', 'knowledge search lamps bot=terse')).text).toContain(
        'thirty',
      ),
    );

  test('an answer lists the sources that it cites, from the question and from a later search', async () => {
    await isRead();
    const chat = errand.platform.thread();
    const script = await say(
      chat,
      'alice',
      'library: Can lamps be returned?',
      calls(['search_knowledge', { query: 'chairs freight' }]),
      'By freight [2], see also [9].',
    );
    const { text } = await shown(chat, 'Sources:');
    expect(script.requests[0].text).toMatch(/no answer.+\[1\].+thirty days/s);
    expect(text.split('Sources:')[1]).toMatch(/^(?!.*Returns)\s*\[2\] Shipping/s);
  });

  test('no sources are listed when that is switched off, and a bot without the knowledge sees none of it', async () => {
    await isRead();
    const chat = errand.platform.thread();
    await say(chat, 'alice', 'terse: Can lamps be returned?', 'For a while [1].');
    const other = await say(chat, 'alice', 'main: Can lamps be returned?', 'No idea.');
    await shown(chat, 'No idea.');
    expect(postsWith(chat, 'Sources')).toEqual([]);
    expect(other.requests[0].text).not.toContain('thirty days');
  });
});

test('a bot with many tools gets a search, and then the tools that it finds', async () => {
  const chat = errand.platform.thread();
  const script = await say(
    chat,
    'alice',
    'large: Go',
    calls(['find_tools', { query: 'archiving invoices' }]),
    calls(['archive_invoice', {}]),
    report,
  );
  await shown(chat, 'Did archive invoice');
  const offered = script.requests.map(({ tools }) =>
    tools.map((tool) => tool.function.name).filter((name) => name.startsWith('large')),
  );
  expect(offered[0]).toEqual([]);
  expect(offered[1]).toContain('large__archive_invoice');
  expect(offered[1].length).toBeLessThan(10);
});
