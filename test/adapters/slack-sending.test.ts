import { describe, expect, it } from 'vitest';
import { slack } from '../../adapters/slack/platform.ts';
import { CARD_LIMITS } from '../../src/channel/content.ts';
import { RateLimited, Refused, Unconfirmed, Unreachable } from '../../src/channel/send-error.ts';
import { UserError } from '../../src/support/errors.ts';
import { again, approval, first, lookUp, partOf, startSlackRig, texts } from '../fakes/slack-rig.ts';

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
