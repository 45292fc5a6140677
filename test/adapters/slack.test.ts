import { describe, expect, it, vi } from 'vitest';
import { slack } from '../../adapters/slack/platform.ts';
import { CARD_LIMITS } from '../../src/channel/content.ts';
import { RateLimited, Refused, Unconfirmed, Unreachable } from '../../src/channel/send-error.ts';
import { UserError } from '../../src/support/errors.ts';
import { signedHeaders } from '../fakes/slack-delivery.ts';
import { startSlackRig } from '../fakes/slack-rig.ts';

const first = { key: 'key-1', doubts: 0 };
const again = { key: 'key-1', doubts: 1 };
const lookUp = { id: 't1', title: 'Looking up the order', state: 'done' };
const approval = {
  summary: 'Refund?',
  sections: [{ title: 'refund_order', buttons: [{ label: 'Approve', action: 'yes:1', style: 'primary' }] }],
};
const texts = (chat) => chat.posts().map(({ text }) => text);
const partOf = (adapter, markdown, tasks = []) => adapter.render({ markdown, tasks })[0];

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
      await fake.emit({ type: 'reaction_added' });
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
    const reply = fake.thread().command('admin', 'server test');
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

describe('sending', () => {
  it('sends a quick answer with its tasks in one call, with nothing live in it', async () => {
    const { adapter, asked, methods } = await startSlackRig();
    const { chat, to } = await asked();
    const markdown = '<!channel> <@U0BOB> ![x](https://a.example/x.png)';
    await adapter.send(to, partOf(adapter, markdown, [{ ...lookUp, detail: '<!here>' }]), first);
    expect(methods()).toEqual(['chat.postMessage']);
    expect(texts(chat)[0]).toMatch(/^✓ Looking up the order: <!here>\n<!channel> <@U0BOB>/);
  });

  it('keeps many tables and a long paragraph within the limits, and falls back to plain text', async () => {
    const { fake, adapter, asked } = await startSlackRig();
    const { chat, to } = await asked();
    const paragraph = 'word '.repeat(700).trim();
    const markdown = `${'| a | b |\n|---|---|\n| cell | |\n\n'.repeat(55)}${paragraph}`;
    fake.spoil('chat.postMessage', { refuse: 'invalid_blocks' });
    for (const part of adapter.render({ markdown, tasks: [] })) await adapter.send(to, part, first);
    expect(texts(chat).join().match(/cell/g)).toHaveLength(55);
    expect(texts(chat).at(-1)).toContain(paragraph);
  });

  it('sorts failures by what the outbox does next, after one attempt', async () => {
    const { fake, adapter, asked, methods } = await startSlackRig();
    const { to } = await asked();
    const send = () => adapter.send(to, partOf(adapter, 'hi'), first).catch((error) => error);
    const outcomes = [
      [{ retryAfterSeconds: 35 }, new RateLimited(35_000, 'chat')],
      [{ refuse: 'is_archived' }, expect.any(Refused)],
      [{ refuse: 'fatal_error' }, expect.any(Unconfirmed)],
      ['error', expect.any(Unconfirmed)],
      ['drop', expect.any(Unconfirmed)],
    ];
    for (const [fault, outcome] of outcomes) {
      fake.spoil('chat.postMessage', fault);
      expect(await send()).toEqual(outcome);
    }
    expect(methods()).toHaveLength(outcomes.length);
    await fake.close();
    await expect.poll(send).toBeInstanceOf(Unreachable);
  });

  it.each(['drop', 'error'])('posts an answer, a card and a file once each after a %s', async (fault) => {
    const { adapter, asked } = await startSlackRig();
    const { chat, to } = await asked();
    chat.add({
      user: 'U0BOB',
      text: 'forged',
      metadata: { event_type: 'errand_message', event_payload: { key: 'a' } },
    });
    const sends = {
      a: (attempt) => adapter.send(to, partOf(adapter, 'hi'), attempt),
      b: (attempt) => adapter.sendCard(to, approval, attempt),
      c: (attempt) => adapter.sendFile(to, { name: 'a.txt', mediaType: 'text/plain', data: Buffer.from('a') }, attempt),
    };
    for (const [key, send] of Object.entries(sends)) {
      chat.spoilSend(fault);
      await expect(send({ key, doubts: 0 })).rejects.toThrow(Unconfirmed);
      await send({ key, doubts: 1 });
    }
    expect(chat.posts()).toMatchObject([{ text: 'hi' }, { text: 'refund_order' }, { files: [{ name: 'a.txt' }] }]);
  });

  it('finds and edits a card outside any thread', async () => {
    const { fake, adapter } = await startSlackRig();
    const to = await adapter.directAddress(fake.people.bob);
    const posted = await adapter.sendCard(to, approval, first);
    expect(await adapter.sendCard(to, approval, again)).toBe(posted);
    await adapter.editCard(to, posted, { summary: 'Done', sections: [{ note: 'Approved by Bob' }] });
    expect(fake.direct('bob').posts()).toMatchObject([{ text: 'Approved by Bob', buttons: [] }]);
  });

  it("shows a card's values literally and in full, up to the limit", async () => {
    const { adapter, asked } = await startSlackRig();
    const { chat, to } = await asked();
    const value = '<!here>&amp;*a*\n'.repeat(300).slice(0, CARD_LIMITS.characters - 10);
    await adapter.sendCard(
      to,
      {
        summary: '<!channel>',
        sections: [
          {
            fields: [
              { label: 'a', value },
              { label: 'b', value: '' },
            ],
          },
        ],
      },
      first,
    );
    await adapter.sendCard(to, { summary: '', sections: [{ note: value }] }, first);
    expect(texts(chat)).toEqual([`a: \n${value}\nb: `, value]);
  });
});

describe('progress', () => {
  /** Plays the core's part: `stored` is the note that would outlive a crash. */
  async function startDisplay() {
    const rig = await startSlackRig();
    const { adapter } = rig;
    const { chat, to } = await rig.asked();
    let onScreen;
    let stored;
    const remember = async (shown) => {
      stored = JSON.stringify(shown);
    };
    return {
      ...rig,
      chat,
      async show(markdown, tasks = []) {
        const shown = await adapter.progress.show(to, { markdown, tasks }, { key: 'display', onScreen, remember });
        onScreen = { shown, stale: false };
      },
      crash() {
        onScreen = { shown: JSON.parse(stored), stale: true };
      },
      answer: (markdown, attempt = first) =>
        adapter.send(to, partOf(adapter, markdown), { ...attempt, replaces: onScreen }),
      clear: () => adapter.progress.clear(to, onScreen),
    };
  }
  const expectOnly = (chat, text) => expect([texts(chat), chat.spinning()]).toEqual([[text], false]);

  it('shows the status, then streams task cards and text into the message that becomes the answer', async () => {
    const { chat, show, answer, methods } = await startDisplay();
    await show('');
    expect([chat.spinning(), chat.posts()]).toEqual([true, []]);
    await show('', [{ ...lookUp, state: 'running' }]);
    await show('It shipped. It', [lookUp]);
    await show('It shipped. It', [lookUp]);
    expect(texts(chat)).toEqual(['Looking up the order\nIt shipped.']);
    await answer('It shipped. It is near.');
    expectOnly(chat, 'It shipped. It is near.');
    const calls = ['setStatus', 'startStream', 'appendStream', 'stopStream', 'update', 'setStatus'];
    expect(methods().map((method) => method.split('.').at(-1))).toEqual(calls);
  });

  it('lets no ping or link into a stream or an edit, and posts an answer with links anew', async () => {
    const { chat, show, answer } = await startDisplay();
    const markdown = 'Hi <!channel>. See [this](https://a.example/secret). Or https://b.example. Bye';
    const tasks = [{ ...lookUp, title: '<!here> https://c.example' }];
    for (let length = 0; length <= markdown.length; length += 3) await show(markdown.slice(0, length), tasks);
    await show(`Anew. ${markdown}`, tasks);
    await answer('[this](https://a.example/)');
    expectOnly(chat, '[this](https://a.example/)');
  });

  it.each([
    ['the text starts over', () => 'Two. More'],
    ['the stream is full', () => `One. ${'字。'.repeat(3000)}\n\nTwo. More`],
    ['Slack has ended the stream', (chat) => chat.expireStreams() ?? 'One. Two. More'],
    ['the stream is old', () => vi.setSystemTime(Date.now() + 250_000) && 'One. Two. More'],
  ])('goes on by editing when %s', async (_, happen) => {
    const { chat, show, answer, methods } = await startDisplay();
    await show('One. Tw');
    await show(happen(chat)).finally(vi.useRealTimers);
    expect([methods().at(-1), texts(chat)]).toEqual(['chat.update', [expect.stringContaining('Two. More')]]);
    await answer('Done.');
    expectOnly(chat, 'Done.');
  });

  it.each([{ refuse: 'feature_disabled' }, { retryAfterSeconds: 30 }])(
    'edits a post when the status and streams get %o',
    async (fault) => {
      const { fake, chat, show, answer } = await startDisplay();
      fake.spoil('agents.sessions.setStatus', fault);
      fake.spoil('chat.startStream', fault);
      await show('One. Tw');
      await show('One. Two.');
      await answer('Done.');
      expect(chat.everShown()).toEqual(['One. Tw', 'One. Two.', 'Done.']);
      expectOnly(chat, 'Done.');
    },
  );

  it('holds back only progress on a rate limit, and delivers the answer around it', async () => {
    const { fake, chat, show, crash, answer } = await startDisplay();
    await show('One. Tw');
    for (const method of ['chat.appendStream', 'chat.update']) fake.spoil(method, { retryAfterSeconds: 35 });
    await expect(show('One. Two. Th')).rejects.toEqual(new RateLimited(35_000, 'progress'));
    crash();
    fake.spoil('agents.sessions.setStatus', { retryAfterSeconds: 0 });
    await answer('Done.');
    expect(texts(chat)).toEqual(['Done.']);
    await expect.poll(chat.spinning).toBe(false);
  });

  it('passes Stop on, ends the status and adds nothing to the stopped stream', async () => {
    const { chat, show, answer, host, received } = await startDisplay();
    await show('One. Tw');
    await chat.pressStop('alice');
    expect(host.stop.mock.lastCall[0].place.conversation).toBe(received()[0].place.conversation);
    await expect.poll(chat.spinning).toBe(false);
    await show('One. Two. Th');
    await show('One. Two. Three. Fo');
    expect(texts(chat)).toEqual(['One.']);
    await answer('Stopped.');
    expectOnly(chat, 'Stopped.');
  });

  it.each(['after', 'before'])('overwrites the stream when a crash came %s its timestamp was known', async (when) => {
    const { chat, show, crash, answer, methods } = await startDisplay();
    if (when === 'before') chat.spoilSend('drop');
    await show('One. Tw').catch(() => {});
    crash();
    await show('Again.');
    expect(texts(chat)).toEqual(['Again.']);
    await answer('Done.');
    crash();
    await answer('Done.', again);
    expectOnly(chat, 'Done.');
    expect(methods()).not.toContain('chat.postMessage');
  });

  it('posts an answer with links once, when a crash came after it was sent', async () => {
    const { chat, show, crash, answer } = await startDisplay();
    await show('One. Tw');
    await answer('See [this](https://a.example/)');
    crash();
    await answer('See [this](https://a.example/)', again);
    expectOnly(chat, 'See [this](https://a.example/)');
  });

  it('clears a display without a trace, any number of times', async () => {
    const { chat, show, clear } = await startDisplay();
    await show('', [lookUp]);
    await clear();
    await clear();
    expect([chat.posts(), chat.spinning()]).toEqual([[], false]);
  });
});

describe('context', () => {
  it("reads an alert's blocks and attachments, and what people said after it", async () => {
    const { fake, adapter, received } = await startSlackRig();
    const chat = fake.thread();
    const section = {
      type: 'section',
      text: { type: 'mrkdwn', text: 'Disk &gt; 90%' },
      fields: [{ type: 'mrkdwn', text: 'db-1' }],
    };
    const button = {
      type: 'button',
      text: { type: 'plain_text', text: 'Graph' },
      url: 'https://a.example/g',
      value: 'x',
    };
    const attachments = [{ fallback: 'Alert', blocks: [section, { type: 'actions', elements: [button] }] }];
    chat.add({ subtype: 'bot_message', bot_id: 'B1', username: 'Monitor', text: '', attachments });
    for (let count = 1; count <= 250; count++) chat.add({ user: 'U0BOB', text: `note ${count}` });
    await chat.say('alice', 'file this', { mention: 'bot' });

    const { quotes, complete } = await adapter.readThread(received()[0]);
    expect([quotes.length, complete]).toEqual([251, true]);
    expect(quotes[0]).toEqual({ author: 'Monitor (bot)', text: 'Disk > 90%\ndb-1\n[Graph](https://a.example/g)' });
    expect(quotes.at(-1)).toEqual({ author: 'Bob', text: 'note 250' });

    fake.spoil('conversations.replies', { retryAfterSeconds: 60 });
    expect(await adapter.readThread(received()[0])).toEqual({ quotes: [], complete: false });
  });

  it('downloads a file, and says why when it cannot', async () => {
    const { fake, adapter, received } = await startSlackRig();
    const data = Buffer.from('twelve bytes');
    await fake.direct('alice').say('alice', 'read this', { files: [{ name: 'a.txt', mediaType: 'text/plain', data }] });
    const [attachment] = received()[0].attachments;
    expect(await adapter.download(attachment, 12)).toEqual(data);

    const stored = fake.files.get(attachment.ref);
    stored.file.size = 1;
    await expect(adapter.download(attachment, 11)).rejects.toThrow('a.txt is larger than the limit');
    stored.locked = true;
    await expect(adapter.download(attachment, 99)).rejects.toThrow('files:read');
    // The same server under another name stands for a host that must not get the token.
    stored.file.url_private_download = stored.file.url_private_download.replace('127.0.0.1', 'localhost');
    await expect(adapter.download(attachment, 99)).rejects.toThrow('not stored in Slack');
  });
});

describe('setting up', () => {
  it('names the variable that is wrong, and never its value', async () => {
    const { fake, services, host } = await startSlackRig();
    const start = async (change) => (await slack.connect({ ...fake.env, ...change }, services)).listen(host);
    const mistakes = [
      [{ SLACK_BOT_TOKEN: 'xoxb-wrong' }, 'Slack refused SLACK_BOT_TOKEN (invalid_auth)'],
      [{ SLACK_BOT_TOKEN: 'xapp-wrong' }, 'SLACK_BOT_TOKEN must be a token that starts with xoxb-'],
      [{ SLACK_APP_TOKEN: 'xapp-wrong' }, 'Slack refused SLACK_APP_TOKEN (invalid_auth)'],
      [{ SLACK_APP_TOKEN: '' }, 'SLACK_APP_TOKEN (Socket Mode) or SLACK_SIGNING_SECRET (HTTP)'],
    ];
    for (const [change, sentence] of mistakes) {
      const error = await start(change).catch((error) => error);
      expect(error).toBeInstanceOf(UserError);
      expect(error.message).toContain(sentence);
      expect(error.message).not.toContain('wrong');
    }
  });

  it('links to a ready manifest and checks both tokens', async () => {
    const { fake, services } = await startSlackRig();
    const { SLACK_API_URL, ...tokens } = fake.env;
    const answers = Object.values(tokens);
    const said = [];
    async function askSecret(_question, check) {
      const answer = answers.shift();
      await expect(check(`${answer}x`)).rejects.toThrow(UserError);
      await check(answer);
      return answer;
    }
    expect(await slack.setUp({ say: (text) => said.push(text), askSecret }, { SLACK_API_URL }, services)).toEqual(
      tokens,
    );
    const manifest = JSON.parse(new URL(/https:\S+/.exec(said[0])[0]).searchParams.get('manifest_json'));
    expect(manifest).toMatchObject({
      features: { slash_commands: [{ command: '/errand' }] },
      settings: { socket_mode_enabled: true },
    });
  });
});
