import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Unconfirmed } from '../../src/channel/send-error.ts';
import { signedHeaders } from '../fakes/slack-delivery.ts';
import { approval, first, startSlackRig, texts } from '../fakes/slack-rig.ts';

describe.each(['http', 'socket'])('receiving over %s', (mode) => {
  it('gives every copy of a mention the same id and place, whichever team it comes under', async () => {
    const { fake, received } = await startSlackRig(mode);
    const chat = fake.thread();
    await (await chat.say('alice', 'is 1 < 2 && true?', { mention: 'bot' })).redeliver();
    const [message] = received();
    expect(received()).toEqual([message, message, message, message]);
    expect(message).toMatchObject({
      text: 'is 1 < 2 && true?',
      addressedTo: 'bot',
      sender: { id: fake.people.alice },
      place: { space: 'slack:T0TEAM', channel: `slack:${chat.channel}` },
    });
  });

  it('acknowledges a message only once it is stored', async () => {
    const { fake, host } = await startSlackRig(mode);
    const order = [];
    host.receive.mockImplementation(async () => {
      // An early acknowledgement would overtake these round trips.
      for (let trip = 0; trip < 3; trip++) await fake.emit({ type: 'reaction_added' });
      order.push('stored');
    });
    await fake.direct('alice').say('alice', 'hello');
    expect([...order, 'acknowledged']).toEqual(['stored', 'acknowledged']);
  });

  it('carries a command to a modal, and its values back with the place where it opened', async () => {
    const { fake, host, adapter } = await startSlackRig(mode);
    const options = ['a', 'b'].map((value) => ({ value, label: value.toUpperCase() }));
    const fields = [
      { type: 'secret', name: 'token', label: 'Token', initial: 'old' },
      { type: 'paragraph', name: 'notes', label: 'Notes', optional: true },
      { type: 'choice', name: 'one', label: 'One', options, initial: ['b'] },
      { type: 'choices', name: 'many', label: 'Many', options },
    ];
    const form = { action: 'add:1', title: 'A title too long for a modal to hold', fields };
    expect(adapter.canShow(form)).toBe(true);
    host.command.mockResolvedValue({ form });
    host.submit.mockResolvedValue({ markdown: 'Saved.' });
    const chat = fake.thread();

    const opened = await chat.command('admin', 'server add https://a.example/mcp?x=1&y=2');
    const saved = await opened.form.submit({ Token: 's3cret', Many: ['A', 'B'] });

    const [{ text, place, person }] = host.command.mock.lastCall;
    expect(text).toBe('server add https://a.example/mcp?x=1&y=2');
    const values = { token: 's3cret', one: 'b', many: ['a', 'b'] };
    expect(host.submit).toHaveBeenCalledExactlyOnceWith({ person, place, action: 'add:1', values });
    expect([saved.text, chat.posts()]).toEqual(['Saved.', []]);
    expect(JSON.stringify(fake.calls)).not.toContain('"old"');
  });
});

describe('receiving', () => {
  it('leaves an event or a click unacknowledged while storage fails', async () => {
    const { fake, host, adapter, asked } = await startSlackRig('http');
    const { chat, to } = await asked();
    host.receive.mockRejectedValueOnce(new Error('down'));
    const event = { type: 'message', channel: 'D0ALICE', user: 'U0ALICE', ts: '1.000001', text: 'hi' };
    expect([await fake.offer(event), await fake.offer(event)]).toEqual([false, true]);

    await adapter.sendCard(to, approval, first);
    host.click.mockRejectedValueOnce(new Error('down'));
    await (await chat.button('Approve'))('alice');
    expect(host.click).toHaveBeenCalledTimes(2);
  });

  it('takes only fresh requests with the right signature', async () => {
    const { adapter, host } = await startSlackRig('http');
    const handle = (body, headers) => adapter.webhook.handle({ body, header: (name) => headers[name] }, host);
    const body = JSON.stringify({ type: 'url_verification', challenge: 'c' });
    expect(await handle(body, signedHeaders(body))).toEqual({ status: 200, json: { challenge: 'c' } });
    const stale = signedHeaders(body, undefined, Math.floor(Date.now() / 1000) - 600);
    for (const headers of [{}, stale, signedHeaders(body, 'another'), signedHeaders('other')]) {
      expect(await handle(body, headers)).toEqual({ status: 401 });
    }
    expect(await handle('{', signedHeaders('{'))).toEqual({ status: 400 });
  });

  it('opens a new socket when Slack asks for one, and when it breaks during an outage', async () => {
    const { fake, received } = await startSlackRig();
    fake.endSockets('refresh');
    await fake.direct('alice').say('alice', 'one');
    fake.spoil('apps.connections.open', 'drop');
    fake.endSockets('break');
    await fake.direct('alice').say('alice', 'two');
    expect([...new Set(received().map(({ text }) => text))]).toEqual(['one', 'two']);
  });

  it('tells follow-ups from talk between people, and drops bots, edits and talk outside threads', async () => {
    const { fake, received } = await startSlackRig();
    const chat = fake.thread();
    await chat.say('alice', 'good morning');
    await chat.say('bob', 'hello', { asBot: true, mention: 'bot' });
    const followUp = await chat.say('alice', 'and then?');
    await followUp.edit('and now?');
    await chat.say('alice', 'can you look?', { mention: 'bob' });
    await fake.emit({ type: 'message', subtype: 'channel_join', channel: 'D0BOB', user: 'U0BOB', ts: '1.000001' });
    expect(received()).toMatchObject([
      { text: 'and then?', addressedTo: 'unclear', inExistingThread: true },
      { text: '@slack:U0BOB can you look?', addressedTo: 'others' },
    ]);
  });

  it('keeps one conversation for each DM, and answers each message in its own thread', async () => {
    const { fake, received } = await startSlackRig();
    for (const who of ['alice', 'alice', 'bob']) await fake.direct(who).say(who, 'hello');
    const places = received().map(({ place }) => place);
    expect(places.map(({ conversation }) => conversation)).toEqual(['slack:D0ALICE', 'slack:D0ALICE', 'slack:D0BOB']);
    expect(new Set(places.map(({ replyTo }) => replyTo.thread)).size).toBe(3);
    expect(places[0].space).toBeUndefined();
  });

  it("undoes Slack's markup, and keeps a forwarded message as a quote", async () => {
    const { fake, adapter, received } = await startSlackRig();
    await adapter.lookUp(fake.people.bob, adapter.homeSpace, false);
    await fake.emit({
      type: 'message',
      channel: 'D0ALICE',
      user: 'U0ALICE',
      ts: '1.000001',
      text: '<@U0BOB> <#C1|ops> <!here> <https://a.example/?a=1&amp;b|docs> <http://b.example|b.example> <mailto:x@b.example|x@b.example> &amp;lt;',
      attachments: [{ is_share: true, author_name: 'Bob', text: 'It broke' }],
    });
    expect(received()[0]).toMatchObject({
      text: '@Bob (slack:U0BOB) #ops (slack:C1) @here [docs](https://a.example/?a=1&b) b.example x@b.example &lt;',
      quote: { author: 'Bob', text: 'It broke' },
    });
  });

  it('counts no guest, outsider or deactivated person as a member, and asks once for each', async () => {
    const { fake, adapter, methods } = await startSlackRig();
    const { alice, guest, stranger, former } = fake.people;
    const people = [alice, alice, guest, stranger, former, 'slack:U0NOBODY'];
    const found = await Promise.all(people.map((person) => adapter.lookUp(person, adapter.homeSpace, true)));
    expect(found.map(({ member }) => member)).toEqual([true, true, false, false, false, false]);
    expect(methods().filter((method) => method === 'users.info')).toHaveLength(5);
    fake.spoil('users.info', 'error');
    await expect(adapter.lookUp(fake.people.bob, adapter.homeSpace, true)).rejects.toThrow(Unconfirmed);
  });
});

describe('private replies', () => {
  it('answers a click to the person who clicked, with buttons that work', async () => {
    const { fake, adapter, host, asked, received } = await startSlackRig();
    const { chat, to } = await asked();
    await adapter.sendCard(to, approval, first);
    host.click.mockResolvedValueOnce({ markdown: 'Not yours.', card: approval });
    const reply = await (await chat.button('Approve'))('bob');
    await reply.click('Approve');
    expect([reply.text, texts(chat)]).toEqual(['Not yours.\nrefund_order', ['refund_order']]);
    const click = {
      action: 'yes:1',
      person: { id: fake.people.bob },
      place: { conversation: received()[0].place.conversation },
    };
    expect(host.click.mock.calls).toMatchObject([[click], [click]]);
  });

  it('acknowledges a slow command in time and answers it afterwards', async () => {
    const { fake, host } = await startSlackRig('http');
    let finish;
    host.command.mockReturnValue(
      new Promise((resolve) => {
        finish = resolve;
      }),
    );
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    const reply = fake.thread().command('admin', 'server test');
    await vi.waitFor(() => expect(host.command).toHaveBeenCalled(), { timeout: 10_000, interval: 5 });
    vi.advanceTimersByTime(2500);
    await vi.waitFor(() => expect(fake.acknowledged()).toBe(1), { timeout: 10_000 });
    finish({ markdown: 'It works.' });
    expect((await reply).text).toBe('It works.');
    expect(host.command).toHaveBeenCalledOnce();
  });

  it('answers in a channel that the bot is not in, and sends a file to the DM', async () => {
    const { fake, host } = await startSlackRig();
    const chat = fake.thread();
    chat.removeBot();
    const file = { name: 'audit.csv', mediaType: 'text/csv', data: Buffer.from('a,b') };
    host.command.mockResolvedValue({ markdown: 'Exported.', file });
    expect((await chat.command('admin', 'audit')).text).toBe('Exported.\nThe file is in your direct messages with me.');
    expect(fake.direct('admin').posts()).toMatchObject([{ files: [{ name: 'audit.csv', data: file.data }] }]);
  });

  it('leaves a form that a modal cannot hold to the web', async () => {
    const { adapter } = await startSlackRig();
    const options = Array.from({ length: 101 }, (_, index) => ({ value: `${index}`, label: 'x' }));
    expect(
      adapter.canShow({ action: 'a', title: 't', fields: [{ type: 'choice', name: 'n', label: 'l', options }] }),
    ).toBe(false);
  });
});
