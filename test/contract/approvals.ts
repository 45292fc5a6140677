import { expect, test } from 'vitest';
import { calls } from '../fakes/model.ts';
import { gate, postsWith, report, shown } from '../support/deployment.ts';
import { until } from '../support/errand.ts';

const labelsOf = (post) => post.buttons.map(({ label }) => label);

/** What a card does for the person who asked, the terminal included. */
export function confirmingContract(errand) {
  test('a write waits for Approve, runs once with the arguments shown, and the card says so', async () => {
    const { chat, order, refunds } = await errand.askForRefund();
    const approve = await chat.button('Approve');
    const [card] = postsWith(chat, 'refund_order');
    for (const detail of ['orders', order.id, 'amount', '40']) expect(card.text).toContain(detail);
    expect(labelsOf(card)).toEqual(expect.arrayContaining(['Approve', 'Deny']));
    expect(refunds()).toEqual([]);

    await approve('alice');
    await shown(chat, `Outcome: Refunded 40 on ${order.id}.`);
    expect((await shown(chat, /Approved by .+ It ran\./)).buttons).toEqual([]);
    expect(refunds()).toEqual([{ id: order.id, amount: 40 }]);
  });

  test('Deny runs nothing, and the model hears the reason', async () => {
    const { chat, refunds } = await errand.askForRefund();
    const { form } = await (await chat.button('Decline with a reason'))('alice');
    await form.submit({ Reason: 'Wrong customer' });
    await shown(chat, /Outcome: Denied by .+Wrong customer/);
    expect(postsWith(chat, /Denied by .+ It did not run\./)[0].buttons).toEqual([]);
    expect(refunds()).toEqual([]);
  });

  test('the card reports a failure, whatever the model claims', async () => {
    const order = errand.orders.create(() => ({ isError: true, content: [{ type: 'text', text: 'Card declined' }] }));
    const { chat } = await errand.ask(calls(['refund_order', { id: order.id, amount: 5 }]), 'All done, refunded!');
    await (await chat.button('Approve'))('alice');
    await shown(chat, 'All done');
    await shown(chat, 'It failed: Card declined');
  });

  test('a write whose connection breaks may have run, and only Retry sends it again', async () => {
    const { chat, script, refunds } = await errand.askForRefund((_args, { dropConnection }) => {
      if (refunds().length === 1) return new Promise(dropConnection);
    });
    await (await chat.button('Approve'))('alice');
    const retry = await chat.button('Retry');
    expect(labelsOf(await shown(chat, 'may have run'))).toEqual(['Retry', 'Dismiss']);
    expect([refunds().length, script.requests.length]).toEqual([1, 1]);

    await retry('alice');
    await shown(chat, 'Outcome: Refunded 40');
    expect(refunds()).toHaveLength(2);
  });

  test('/errand run asks in the same way, with no model', async () => {
    const [chat, order] = [errand.platform.direct('admin'), errand.orders.create()];
    expect((await chat.command('admin', `run refund_order id=${order.id} amount=lots`)).text).toContain('not valid');
    await chat.command('admin', `run refund_order id=${order.id} amount=12.5 note="two words"`);
    const approve = await chat.button('Approve');
    expect(order.calls('refund_order')).toEqual([]);
    await approve('admin');
    await shown(chat, `Refunded 12.5 on ${order.id}.`);
    expect(order.calls('refund_order')).toEqual([{ id: order.id, amount: 12.5, note: 'two words' }]);
  });
}

/** What a card does among several people, and under races. */
export function approvalContract(errand) {
  test('only the requester decides; anyone else, an admin included, is refused in private', async () => {
    const { chat, refunds } = await errand.askForRefund();
    const [approve, deny] = [await chat.button('Approve'), await chat.button('Deny')];
    for (const reply of [await approve('bob'), await deny('bob'), await approve('admin')]) {
      expect(reply.text).toMatch(/Only .+ can decide/);
    }
    expect(chat.posts()).toHaveLength(1);
    await approve('alice');
    await shown(chat, 'Outcome: Refunded');
    expect(refunds()).toHaveLength(1);
  });

  test.for([
    ['Approve', 'Approve'],
    ['Approve', 'Deny'],
    ['Deny', 'Deny'],
  ])('of %s and %s at once, one wins and the other is told the outcome', async (labels) => {
    const { chat, refunds } = await errand.askForRefund();
    const buttons = await Promise.all(labels.map((label) => chat.button(label)));
    const replies = await Promise.all(buttons.map((press) => press('alice')));
    expect(replies.filter(({ text }) => text.includes('already decided'))).toHaveLength(1);
    const outcome = await shown(chat, 'Outcome:');
    expect(refunds()).toHaveLength(outcome.text.includes('Refunded') ? 1 : 0);
  });

  test('a click after the expiry runs nothing, and the card and the model are told', async () => {
    const { chat, order, refunds } = await errand.askForRefund();
    const approve = await chat.button('Approve');
    await errand.sql(`UPDATE "AgentToolExecution" SET "expiresAt" = now() WHERE arguments->>'id' = $1`, order.id);
    expect((await approve('alice')).text).toContain('expired');
    await chat.say('alice', errand.model.script('Hello again.').cue, { mention: 'bot' });
    await shown(chat, 'Outcome: The request expired');
    expect((await shown(chat, 'This request expired.')).buttons).toEqual([]);
    expect(refunds()).toEqual([]);
  });

  test('calls of one step share a card, each button decides one, and the model waits for all', async () => {
    const [first, second] = [errand.orders.create(), errand.orders.create()];
    const { chat, script } = await errand.ask(
      calls(
        ['refund_order', { id: first.id, amount: 1 }],
        ['refund_order', { id: second.id, amount: 2 }],
        ['get_order', { id: first.id }],
      ),
      report,
    );
    const [denyFirst, approveSecond] = [await chat.button('Deny', 0), await chat.button('Approve', 1)];
    expect(postsWith(chat, 'refund_order')).toHaveLength(1);
    await approveSecond('alice');
    await shown(chat, 'It ran.');
    expect(script.requests).toHaveLength(1);

    await denyFirst('alice');
    await shown(chat, /Outcome: Denied .+ Refunded 2 .+ has shipped/);
    expect(
      [first.calls('refund_order'), first.calls('get_order'), second.calls('refund_order')].map((made) => made.length),
    ).toEqual([0, 1, 1]);
  });

  test('Approve all runs every call on the card once', async () => {
    const orders = [errand.orders.create(), errand.orders.create(), errand.orders.create()];
    const { chat } = await errand.ask(calls(...orders.map(({ id }) => ['refund_order', { id, amount: 3 }])), report);
    const approveAll = await chat.button('Approve all');
    expect((await approveAll('bob')).text).toContain('can decide');
    await Promise.all([approveAll('alice'), approveAll('alice')]);
    await shown(chat, 'Outcome:');
    expect(orders.map((order) => order.calls('refund_order').length)).toEqual([1, 1, 1]);
  });

  test('an open card holds up nobody, and only its requester can have it withdrawn', async () => {
    const { chat, order, script, refunds } = await errand.askForRefund();
    const approveOld = await chat.button('Approve');
    const withdraw = ({ text }) => ['withdraw_request', { id: text.match(/request (\S+) is waiting/)[1] }];

    await chat.say('bob', errand.model.script((seen) => calls(withdraw(seen)), report).cue, { mention: 'bot' });
    await shown(chat, 'Outcome: This person has no such request');

    const change = errand.model.script(
      (seen) => calls(withdraw(seen), ['refund_order', { id: order.id, amount: 25 }]),
      'Changed it.',
    );
    await chat.say('alice', change.cue, { mention: 'bot' });
    await shown(chat, 'Withdrawn. It did not run.');
    expect((await approveOld('alice')).text).toContain('Withdrawn');
    await (await chat.button('Approve'))('alice');
    await shown(chat, 'Changed it.');
    expect(refunds()).toEqual([{ id: order.id, amount: 25 }]);
    expect(script.requests).toHaveLength(1);
  });

  test('huge arguments are cut visibly, hide no other argument, and can be seen in full', async () => {
    const note = `${'<b>&amp; @everyone '.repeat(600)}THE END`;
    const { chat, refunds } = await errand.askForRefund(undefined, { note, amount: 9876 });
    const showAll = await chat.button('Show all arguments');
    expect(chat.posts()[0].text).toMatch(/9876.*<b>&amp; .*\(cut\)/s);
    const reply = await showAll('alice');
    const files = () => [reply, ...errand.platform.direct('alice').posts()].flatMap((post) => post.files);
    await until(() => expect(files().map(({ data }) => JSON.parse(data).note)).toContain(note));
    await (await chat.button('Approve'))('alice');
    await shown(chat, 'Outcome: Refunded');
    expect(refunds()[0].note).toBe(note);
  });

  test('a click is answered before a slow tool ends, and Stop then leaves it as "may have run"', async () => {
    const { chat, refunds } = await errand.askForRefund(() => gate().opened);
    await (await chat.button('Approve'))('alice');
    await until(() => expect([refunds().length, postsWith(chat, 'Running…').length]).toEqual([1, 1]));
    await chat.say('alice', 'stop', { mention: 'bot' });
    const [retry, dismiss] = [await chat.button('Retry'), await chat.button('Dismiss')];
    await dismiss('alice');
    await shown(chat, 'Dismissed by');
    expect((await retry('alice')).text).toContain('already decided');
    expect(refunds()).toHaveLength(1);
  });
}
