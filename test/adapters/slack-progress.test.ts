import { describe, expect, it, vi } from 'vitest';
import { RateLimited } from '../../src/channel/send-error.ts';
import { again, first, lookUp, partOf, startSlackRig, texts } from '../fakes/slack-rig.ts';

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
        const shown = await adapter.progress.show(
          to,
          { markdown, tasks },
          { key: 'display', onScreen, remember, checkLease() {} },
        );
        onScreen = { shown, stale: false };
      },
      crash() {
        onScreen = { shown: JSON.parse(stored), stale: true };
      },
      answer: (markdown, attempt = first, tasks = []) =>
        adapter.send(to, partOf(adapter, markdown, tasks), { ...attempt, replaces: onScreen }),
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
    await answer('It shipped. It is near.', first, [lookUp]);
    expectOnly(chat, 'Looking up the order\nIt shipped. It is near.');
    const calls = ['setStatus', 'startStream', 'appendStream', 'stopStream'];
    expect(methods().map((method) => method.split('.').at(-1))).toEqual(calls);
  });

  it.each([
    ['text', 'Another answer.', [lookUp], '✓ Looking up the order\nAnother answer.'],
    ['a task', 'It shipped. Bye.', [], 'It shipped. Bye.'],
    ['a spinning task', 'It shipped.', [{ ...lookUp, state: 'running' }], '… Looking up the order\nIt shipped.'],
  ])('overwrites a stream with %s that must not stay', async (_, markdown, tasks, expected) => {
    const { chat, show, answer, methods } = await startDisplay();
    await show('It shipped. It', [{ ...lookUp, state: 'running' }]);
    await answer(markdown, first, tasks);
    expectOnly(chat, expected);
    expect(methods().slice(2)).toEqual(['chat.stopStream', 'chat.update']);
  });

  it('leaves a status that it could not reset to the next attempt, which posts nothing again', async () => {
    const { fake, chat, show, crash, answer } = await startDisplay();
    await show('');
    fake.spoil('agents.sessions.setStatus', { retryAfterSeconds: 20 });
    await expect(answer('Done.')).rejects.toEqual(new RateLimited(20_000, 'progress'));
    expect([texts(chat), chat.spinning()]).toEqual([['Done.'], true]);
    crash();
    await answer('Done.');
    expectOnly(chat, 'Done.');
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
    expect(chat.spinning(), 'the Stop button stays').toBe(true);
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
    await answer('Done.');
    expectOnly(chat, 'Done.');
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
