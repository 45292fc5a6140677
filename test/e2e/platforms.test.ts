// What is particular to Telegram or Discord, through the running product.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startFakeDiscord } from '../fakes/discord.ts';
import { startFakeTelegram } from '../fakes/telegram.ts';
import { gate, shown, useDeployment } from '../support/deployment.ts';
import { until } from '../support/errand.ts';

/** Sets the platform up as a newcomer would, so that what follows runs on the token in `.env`. */
async function setUp(errand, variable, wrongToken) {
  const token = errand.options.env[variable];
  delete errand.options.env[variable];
  const { code, output } = await errand.cli(['setup', errand.platform.name], `${wrongToken}\n${token}\n`);
  expect(code, output).toBe(0);
  expect(output).not.toContain(token);
  expect(readFileSync(join(errand.options.cwd, '.env'), 'utf8')).toBe(`${variable}=${token}\n`);
  return output;
}

describe.concurrent('platforms', () => {
  describe('Telegram', { concurrent: false }, () => {
    let basicGroup;
    const errand = useDeployment({
      startPlatform: () => startFakeTelegram({ groups: 8 }),
      start: false,
      configure(config, { platform }) {
        basicGroup = platform.basicGroup();
        config.spaces.push(basicGroup.id);
      },
    });
    const polls = () => errand.platform.requests.filter(({ method }) => method === 'deleteWebhook').length;

    test('setup asks again after a wrong token, and leads to a first answer', async () => {
      expect(await setUp(errand, 'TELEGRAM_BOT_TOKEN', '1:wrong')).toMatch(/BotFather.+does not accept.+startgroup/s);
      await errand.start(['--role', 'adapters']);
      await until(() => expect(polls()).toBe(1));
      await errand.start();
      await shown((await errand.ask('A first answer.')).chat, 'A first answer.');
    });

    test.concurrent('a paste that Telegram split is one question', async () => {
      const [chat, script] = [errand.platform.thread(), errand.model.script('Read it all.')];
      await chat.say('alice', `${script.cue} opening ${'word '.repeat(800)}`, { mention: 'bot' });
      await chat.say('alice', `${'more '.repeat(180)}closing`);
      await shown(chat, 'Read it all.');
      expect(script.requests.map(({ text }) => /opening.+closing/s.test(text))).toEqual([true]);
      expect(chat.posts()).toHaveLength(1);
    });

    test.concurrent('a 429 on progress pauses the chat for the whole wait, and the answer follows', async () => {
      const [chat, rest] = [errand.platform.direct('bob'), gate()];
      async function* chunks() {
        yield 'The start. ';
        await rest.opened;
        yield 'The end.';
      }
      const script = errand.model.script({ chunks: chunks() });
      errand.platform.limit('sendMessageDraft', 2);
      await chat.say('bob', script.cue);
      const { until: end } = await until(async () => {
        const [pause] = await errand.sql('SELECT until FROM "Pause"');
        expect(pause).toBeDefined();
        return pause;
      });
      rest.open();
      await shown(chat, 'The start. The end.');

      const sent = errand.platform.requests.filter(({ params }) => params.chat_id === chat.screen.room.chat.id);
      expect(sent.filter(({ at }) => at < end).map(({ method }) => method)).toEqual(['sendMessageDraft']);
      expect([chat.posts().length, script.requests.length]).toEqual([1, 1]);
    });

    test.concurrent('a group that becomes a supergroup stays open, and keeps its history and its due answer', async () => {
      const upgraded = gate();
      const first = errand.model.script(() => upgraded.opened.then(() => 'Asked before the move.'));
      await basicGroup.say('alice', first.cue, { mention: 'bot' });
      await until(() => expect(first.requests).not.toEqual([]));
      const supergroup = basicGroup.upgrade();
      upgraded.open();
      await shown(supergroup, 'Asked before the move.');

      await supergroup.announce();
      const second = errand.model.script('Asked after it.');
      await supergroup.say('alice', second.cue, { mention: 'bot' });
      await shown(supergroup, 'Asked after it.');
      expect(second.requests[0].text).toContain('Asked before the move.');
      expect(supergroup.posts()).toHaveLength(2);
    });

    test('one of two adapter processes polls, and the other takes over when it is killed', async () => {
      expect(polls()).toBe(1);
      await errand.processes[0].end('SIGKILL');
      await shown((await errand.ask('Still here.')).chat, 'Still here.');
      expect(polls()).toBe(2);
      expect(errand.processes.map(({ output }) => output).join()).not.toContain('Another program');
    });
  });

  describe('Discord', { concurrent: false }, () => {
    const errand = useDeployment({ startPlatform: () => startFakeDiscord(), start: false });

    test('setup asks again after a wrong token, and leads to a first answer', async () => {
      expect(await setUp(errand, 'DISCORD_TOKEN', 'wrong')).toMatch(/refused.+oauth2\/authorize\?client_id=/s);
      await errand.start(['--role', 'adapters']);
      await errand.start();
      await shown((await errand.ask('A first answer.')).chat, 'A first answer.');
    });

    test('a question in a thread is asked with the alert that the thread began with', async () => {
      const [chat, script] = [errand.platform.thread(), errand.model.script('Filed.')];
      await chat.say('alice', '', { asBot: true, fields: { embeds: [{ title: 'Disk full on db1' }] } });
      await chat.say('alice', script.cue, { mention: 'bot' });
      await shown(chat, 'Filed.');
      expect(script.requests[0].text).toContain('Disk full on db1');
    });

    test('one of two adapter processes holds the gateway, and the other catches up when it is killed', async () => {
      const { counts } = errand.platform.gateway;
      expect(counts.identified).toBe(1);
      errand.processes[0].signal('SIGSTOP');
      const { chat, script } = await errand.ask('Asked in the gap.');
      await errand.processes[0].end('SIGKILL');
      await shown(chat, 'Asked in the gap.');
      expect([counts.identified, script.requests.length, chat.posts().length]).toEqual([2, 1, 1]);
    });
  });
});
