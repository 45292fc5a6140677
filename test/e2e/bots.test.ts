import { describe, expect, test } from 'vitest';
import { calls, MODEL_KEY, textOf } from '../fakes/model.ts';
import { startFakeSlack } from '../fakes/slack.ts';
import { postsWith, report, shown, useDeployment } from '../support/deployment.ts';
import { until } from '../support/errand.ts';

let bound;
const errand = useDeployment({
  startPlatform: () => startFakeSlack({ mode: 'http' }),
  configure(config, { platform, model }) {
    bound = platform.thread();
    const bot = (name, settings) => [
      name,
      { instructions: `You are ${name}.`, description: `Does ${name}.`, ...settings },
    ];
    config.bots = Object.fromEntries([
      bot('main', { delegates: ['billing', 'payroll', 'two'], tools: { 'orders/get_order': { confirm: false } } }),
      bot('billing', { channels: [bound.channelId], delegates: ['main'], tools: { 'orders/refund_order': {} } }),
      bot('payroll', { who: [platform.people.bob] }),
      bot('two', { delegates: ['three'] }),
      bot('three', { delegates: ['four'] }),
      bot('four', { delegates: ['billing'] }),
      bot('retired', { enabled: false }),
      bot('keyed', { providers: { 'openai-compatible': { url: model.url, apiKey: MODEL_KEY } } }),
      bot('keyless', { providers: { 'openai-compatible': { url: model.url } } }),
      bot('helper', {
        instructions: 'The customer is {{customer}}.',
        builtIns: ['current_user', 'remaining_budget', 'list_bots', 'bot_statistics', 'set_variable'],
      }),
      bot('thrifty', { limits: { tokensPerMonth: 250 } }),
    ]);
  },
});

const whoAmI = ({ messages }) => `I am ${textOf(messages[0]).match(/You are (\w+)\./)[1]}`;
const handTo = (bot, ...steps) => {
  const script = errand.model.script(...steps);
  return Object.assign(calls(['ask_bot', { bot, question: script.cue }]), { script });
};

async function say(chat, text, ...steps) {
  const script = errand.model.script(...steps);
  await chat.say('alice', `${text} ${script.cue}`, { mention: 'bot' });
  return script;
}

describe.concurrent('several bots', () => {
  test('answer where they are bound or when they are named, and stay with the conversation', async () => {
    const chat = errand.platform.thread();
    await say(bound, 'Hello', whoAmI);
    await shown(bound, 'I am billing');
    for (const [index, text] of ['Hello,', 'Billing:', 'And then', 'main,'].entries())
      await say(chat, text, (seen) => `${index}: ${whoAmI(seen)}`);
    await shown(chat, '3: ');
    expect(chat.posts().map(({ text }) => text.match(/I am (\w+)/)[1])).toEqual(['main', 'billing', 'billing', 'main']);
  });

  test.for([
    ['payroll:', 'not open to you'],
    ['retired:', 'switched off'],
    ['keyless:', 'refused my key'],
  ])('%s is refused with the reason', async ([text, reason]) => {
    const chat = errand.platform.thread();
    const script = await say(chat, text, 'Leaked.');
    await shown(chat, reason);
    expect(script.requests).toEqual([]);
  });

  test('use their own key at their own address', async () => {
    const chat = errand.platform.thread();
    await say(chat, 'keyed:', whoAmI);
    await shown(chat, 'I am keyed');
  });

  test('have built-in tools only when they are switched on, and later turns see a variable', async () => {
    const chat = errand.platform.thread();
    const names = ['current_user', 'remaining_budget', 'list_bots', 'bot_statistics'];
    const step = calls(...names.map((name) => [name, {}]), ['set_variable', { name: 'customer', value: 'Globex' }]);
    await say(chat, 'helper:', step, 'Looked.');
    const [first, next] = [await say(chat, 'Again', step, 'Twice.'), await say(chat, 'main:', step, report)];
    await shown(chat, /Outcome: (It did not run\. There is no such tool\.( \/ )?){5}/);
    const [user, budget, bots, statistics] = first.requests[1].results.map(
      (text) => text.startsWith('N') || JSON.parse(text),
    );
    expect(user).toMatchObject({ id: errand.platform.people.alice, admin: false });
    expect(budget).toContainEqual(expect.objectContaining({ name: 'tokens a month for helper', left: 2e9 - 330 }));
    expect(bots.map(({ name }) => name)).not.toContain('payroll');
    expect(statistics).toMatchObject({ bot: 'helper', turns: 2 });
    expect(first.requests[0].text).toContain('The customer is Globex.');
    expect(next.requests[0].text).toContain('"customer":"Globex"');
  });
});

describe.concurrent('delegation', () => {
  test("applies the delegate's own audience to the requester", async () => {
    const step = handTo('payroll', 'Leaked.');
    const { chat, script } = await errand.ask(step, report);
    await shown(chat, 'You cannot hand this to payroll');
    expect([JSON.stringify(script.requests[0].tools).includes('payroll'), step.script.requests]).toEqual([false, []]);
  });

  test('cannot loop', async () => {
    const { chat } = await errand.ask(handTo('billing', handTo('main', 'Looped.'), report), report);
    await shown(chat, 'You cannot hand this to main');
  });

  test('has a depth limit', async () => {
    const { chat } = await errand.ask(
      handTo('two', handTo('three', handTo('four', handTo('billing', 'Too deep.'), report), report), report),
      report,
    );
    await shown(chat, 'Outcome: Outcome: Outcome: Outcome: You cannot hand this to billing');
  });

  test("lets the requester have a delegate's request withdrawn", async () => {
    const order = errand.orders.create();
    const refund = calls(['refund_order', { id: order.id, amount: 3 }]);
    const { chat } = await errand.ask(handTo('billing', refund, report), report);
    await chat.button('Approve');
    const withdraw = ({ tools }) => {
      const [, id = ''] = JSON.stringify(tools).match(/([\w-]{22}): orders\/refund_order/) ?? [];
      return calls(['withdraw_request', { id }]);
    };
    await say(chat, 'Never mind', withdraw, ({ results }) => `Then: ${results}`);
    expect((await shown(chat, 'Then:')).text).toContain('It will not run');
    expect((await shown(chat, 'Outcome:')).text).toContain('took it back');
    expect(chat.posts().flatMap(({ buttons }) => buttons)).toEqual([]);
  });

  test("is looked into by /errand why, down to the last delegate's call", async () => {
    const { chat } = await errand.ask(handTo('two', handTo('three', calls(['made_up', {}]), 'No.'), report), report);
    await shown(chat, 'Outcome: Outcome: No.');
    expect((await chat.command('alice', 'why')).text).toMatch(/made_up.? was refused/);
  });

  test("is ended by Stop, which withdraws the delegate's card", async () => {
    const order = errand.orders.create();
    const { chat } = await errand.ask(
      handTo('billing', calls(['refund_order', { id: order.id, amount: 3 }]), report),
      report,
    );
    await chat.button('Approve');
    await chat.say('alice', 'stop');
    await shown(chat, 'Withdrawn.');
    await until(() => expect(postsWith(chat, 'Stopped.')).toHaveLength(2));
  });
});

describe.concurrent('in a thread', () => {
  test('"new" puts the history out of mind', async () => {
    const { chat } = await errand.ask('The word is heron.');
    await chat.say('alice', 'new', { mention: 'bot' });
    const script = await say(chat, 'The word?', 'No idea.');
    await Promise.all([shown(chat, 'This is a new conversation.'), shown(chat, 'No idea.')]);
    expect(script.requests[0].text).not.toContain('heron');
  });

  test('"mute" ends follow-ups, but not mentions', async () => {
    const { chat } = await errand.ask('First.');
    await chat.say('alice', 'Mute.', { mention: 'bot' });
    await shown(chat, 'only when I am mentioned');
    const aside = errand.model.script('Butting in.');
    await chat.say('alice', aside.cue);
    await say(chat, 'Now', 'Asked for.');
    await shown(chat, 'Asked for.');
    expect(aside.requests).toEqual([]);
  });

  test("/errand run with no arguments opens a form built from the tool's schema", async () => {
    const [chat, order] = [errand.platform.thread(), errand.orders.create()];
    const { form } = await chat.command('alice', 'run get_order');
    expect(form.fields).toEqual(['id']);
    await form.submit({ id: order.id });
    await shown(chat, `Order ${order.id} has shipped.`);
  });
});

test('a delegate sees the history, its card outlives a restart, and the first bot carries on', async () => {
  const [chat, order] = [errand.platform.thread(), errand.orders.create()];
  await say(chat, 'The customer is Initech.', 'Noted.');
  const step = handTo(
    'billing',
    calls(['refund_order', { id: order.id, amount: 8 }]),
    (seen) => `${whoAmI(seen)}: ${seen.results}`,
  );
  const script = await say(chat, 'Refund them', step, report);
  const approve = await chat.button('Approve');
  await errand.kill();
  await errand.start();
  expect((await approve('bob')).text).toContain('can decide');
  await approve('alice');

  expect((await shown(chat, 'Outcome: I am billing: Refunded 8')).text).toContain('Handing over to billing');
  expect(postsWith(chat, 'I am billing')).toHaveLength(1);
  expect(step.script.requests[0].text).toMatch(/Initech.+Refund them/s);
  expect([script.requests.length, step.script.requests.length, order.calls('refund_order').length]).toEqual([2, 2, 1]);
});

test('a token budget warns the admins once at 80%, and then says when it resets', async () => {
  const chat = errand.platform.thread();
  for (const turn of [1, 2, 3, 4]) await say(chat, 'thrifty:', `Answer ${turn}.`);
  await shown(chat, /limit of 250 tokens a month for thrifty\. It resets at \d{4}-\d\d-01 00:00 UTC/);
  expect(postsWith(chat, 'Answer ')).toHaveLength(3);
  await shown(errand.platform.direct('admin'), '80% of the limit of 250 tokens');
});

test('limits on messages and calls hold exactly across two workers', async () => {
  await errand.start(['--role', 'workers']);
  const [{ count }] = await errand.sql(`SELECT count::int FROM "Counter" WHERE key = 'calls'`);
  await errand.reconfigure((config) => {
    config.limits = {
      messagesPerPersonPerDay: 5,
      toolCallsPerMonth: count + 3,
      toolCallsPerConversation: 2,
      charactersPerMessage: 100,
    };
  });
  const order = errand.orders.create();
  const lookUps = (times) =>
    errand.model.script(calls(...Array(times).fill(['get_order', { id: order.id }])), 'Found it.').cue;
  const ask = async (who, text) => {
    const chat = errand.platform.thread();
    await chat.say(who, text, { mention: 'bot' });
    return (
      (await shown(chat, /Found it|past the limit/)).text.match(/Found it|limit of [\d,]+ ([a-z ]+)/).at(-1) ?? 'found'
    );
  };

  expect(await ask('admin', 'x'.repeat(101))).toBe('characters in a message');
  expect(await ask('admin', lookUps(3))).toBe('tool calls in one conversation');
  const outcomes = await Promise.all(Array.from({ length: 8 }, () => ask('bob', lookUps(1))));
  expect(outcomes.sort()).toEqual([
    'found',
    ...Array(3).fill('messages a day for each person'),
    ...Array(4).fill('tool calls a month'),
  ]);
  expect(order.calls('get_order')).toHaveLength(3);
});

test('a limit of one is told in the singular', async () => {
  await errand.reconfigure((config) => {
    config.limits = { messagesPerPersonPerDay: 1, charactersPerMessage: 1 };
  });
  const chat = errand.platform.direct('alice');
  await chat.say('alice', 'Hi');
  await shown(chat, 'limit of 1 character in a message');
  await chat.say('alice', '?');
  await shown(chat, 'limit of 1 message a day');
});
