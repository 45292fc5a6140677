import { expect, test } from 'vitest';
import { calls } from '../fakes/model.ts';
import { gate, postsWith, report, shown } from '../support/deployment.ts';
import { until } from '../support/errand.ts';

/** What holds wherever one person talks to the bot, the terminal included. */
export function answeringContract(errand) {
  test('a message gets one answer, drawn from a tool whose status line is shown', async () => {
    const order = errand.orders.create();
    const { chat } = await errand.ask(calls(['get_order', { id: order.id }]), report);
    await shown(chat, `Outcome: Order ${order.id} has shipped.`);
    expect(chat.everShown().join()).toContain('Looking up the order');
    expect(order.calls('get_order')).toEqual([{ id: order.id }]);
  });

  test('a follow-up needs no mention, and the model remembers the earlier turn', async () => {
    const { chat } = await errand.ask('The word is heron.');
    await shown(chat, 'heron');
    const second = errand.model.script('Still the same word.');
    await chat.say('alice', `And now? ${second.cue}`);
    await shown(chat, 'Still the same word.');
    expect(second.requests[0].text).toContain('The word is heron.');
  });

  test('messages sent during a turn are answered after it, in order', async () => {
    const slow = gate();
    const { chat, script } = await errand.ask(() => slow.opened.then(() => 'Reply 1.'));
    await until(() => expect(script.requests).toHaveLength(1));
    for (const number of [2, 3])
      await chat.say('alice', errand.model.script(`Reply ${number}.`).cue, { mention: 'bot' });
    slow.open();
    await shown(chat, 'Reply 3.');
    expect(postsWith(chat, 'Reply ').map(({ text }) => text.match(/Reply (\d)/)[1])).toEqual(['1', '2', '3']);
  });

  test('a command gets its reply, and a typo gets the nearest command', async () => {
    const chat = errand.platform.thread();
    expect((await chat.command('alice', 'help')).text).toContain('/errand run TOOL');
    expect((await chat.command('alice', 'help rum')).text).toContain('Did you mean "run"?');
  });
}

/** What holds where several people share a platform. */
export function conversationContract(errand) {
  /** Proves that everything said before has been dealt with, since turns are taken in order. */
  async function roundTrip(chat, who = 'alice') {
    const script = errand.model.script('Round trip done.');
    await chat.say(who, script.cue, { mention: 'bot' });
    await shown(chat, 'Round trip done.');
    return script.requests[0];
  }

  test('a redelivered or edited message starts no second turn', async () => {
    const { chat, script, message } = await errand.ask('Only once.');
    await message.redeliver();
    await shown(chat, 'Only once.');
    await message.redeliver();
    await message.edit(`Edited ${script.cue}`);
    await roundTrip(chat);
    expect(script.requests).toHaveLength(1);
    expect(chat.posts()).toHaveLength(2);
  });

  test('it keeps quiet while people talk to each other, yet knows who said what', async () => {
    const { chat } = await errand.ask('First answer.');
    await shown(chat, 'First answer.');
    const aside = errand.model.script('Butting in.');
    await chat.say('alice', `what do you think? ${aside.cue}`, { mention: 'bob' });
    await chat.say('bob', `The colour is mauve. ${aside.cue}`);
    await chat.say('alice', `thanks ${aside.cue}`);
    const { messages } = await roundTrip(chat);
    expect(aside.requests).toEqual([]);
    expect(messages.find(({ content }) => content.includes('mauve')).content).toContain(errand.platform.people.bob);
  });

  test('another bot starts no turn', async () => {
    const [chat, script] = [errand.platform.thread(), errand.model.script('Loop.')];
    await chat.say('bob', script.cue, { mention: 'bot', asBot: true });
    await roundTrip(chat);
    expect(script.requests).toEqual([]);
  });

  test("direct messages are remembered, and never reach another person's history or chat", async () => {
    const [alice, bob, slow] = [errand.platform.direct('alice'), errand.platform.direct('bob'), gate()];
    await alice.say(
      'alice',
      `My word is quince. ${errand.model.script(() => slow.opened.then(() => 'For Alice.')).cue}`,
    );
    expect((await roundTrip(bob, 'bob')).text).not.toContain('quince');
    slow.open();
    await shown(alice, 'For Alice.');
    expect(postsWith(bob, 'For Alice.')).toEqual([]);
    expect((await roundTrip(alice)).text).toContain('quince');
  });

  test('a stranger is told how to get access, and no model is called', async () => {
    const script = errand.model.script('Leaked.');
    const [direct, elsewhere] = [errand.platform.direct('stranger'), errand.platform.thread('elsewhere')];
    await direct.say('stranger', script.cue);
    await elsewhere.say('stranger', script.cue, { mention: 'bot' });
    await Promise.all([shown(direct, 'Errand admin'), shown(elsewhere, 'Errand admin')]);
    expect(script.requests).toEqual([]);
  });

  test('an admin command refuses everyone else, in private', async () => {
    const chat = errand.platform.thread();
    expect((await chat.command('bob', 'space add team')).text).toContain('Only an Errand admin');
    expect(chat.posts()).toEqual([]);
  });

  test('the reply appears while the model is still writing, and ends as one message', async () => {
    const rest = gate();
    async function* chunks() {
      yield 'The first paragraph is here.\n\n';
      yield 'A second one begins. ';
      await rest.opened;
      yield 'And here it ends.';
    }
    const { chat } = await errand.ask({ chunks: chunks() });
    await until(() => expect(chat.everShown().join()).toContain('The first paragraph is here.'));
    rest.open();
    expect((await shown(chat, 'And here it ends.')).text).toMatch(
      /^The first paragraph is here\.\s+A second one begins\. And here it ends\.\s*$/,
    );
    expect(chat.posts()).toHaveLength(1);
  });

  test("a slow tool's status line shows while it runs", async () => {
    const slow = gate();
    const order = errand.orders.create(() => slow.opened.then(() => 'Found at last.'));
    const { chat } = await errand.ask(calls(['get_order', { id: order.id }]), report);
    await until(() => expect(chat.everShown().join()).toContain('Looking up the order'));
    slow.open();
    await shown(chat, 'Found at last.');
    expect(chat.posts()).toHaveLength(1);
  });

  test('"stop" ends its sender\'s turn, and nobody else\'s', async () => {
    const { chat, script } = await errand.ask(() => gate().opened);
    await until(() => expect(script.requests).toHaveLength(1));
    await chat.say('bob', 'stop');
    await until(async () =>
      expect(
        await errand.sql(
          `SELECT FROM "Turn" WHERE requester = $1 AND message->>'text' = 'stop'`,
          errand.platform.people.bob,
        ),
      ).toHaveLength(1),
    );
    expect(await errand.sql(`SELECT stopped FROM "Turn" WHERE message->>'text' LIKE '%' || $1`, script.cue)).toEqual([
      { stopped: false },
    ]);
    await chat.say('alice', 'Stop!');
    await shown(chat, 'Stopped.');
    await roundTrip(chat);
  });

  test('a text file and a screenshot reach the model, and other files get a clear message', async () => {
    const [chat, script] = [errand.platform.thread(), errand.model.script('Read them.')];
    const files = [
      { name: 'log.txt', mediaType: 'text/plain', data: Buffer.from('disk full on db-7') },
      { name: 'screen.png', mediaType: 'image/png', data: Buffer.from('89504e470d0a1a0a', 'hex') },
      { name: 'backup.zip', mediaType: 'application/zip', data: Buffer.from('PK') },
    ];
    await chat.say('alice', script.cue, { mention: 'bot', files });
    await Promise.all([shown(chat, 'Read them.'), shown(chat, 'I could not read backup.zip')]);
    expect(script.requests[0].text).toContain('disk full on db-7');
    expect(JSON.stringify(script.requests[0].messages)).toContain(`;base64,${files[1].data.toString('base64')}`);
  });

  test("a tool's image is posted, and never enters the prompt as text", async () => {
    const data = Buffer.from('an image of a chart');
    const order = errand.orders.create(() => ({
      content: [{ type: 'image', mimeType: 'image/png', data: data.toString('base64') }],
    }));
    const { chat, script } = await errand.ask(calls(['get_order', { id: order.id }]), 'Here is the chart.');
    await until(() =>
      expect(
        chat
          .posts()
          .flatMap(({ files }) => files)
          .map((file) => file.data),
      ).toEqual([data]),
    );
    expect(script.requests[1].text).not.toContain(data.toString('base64'));
  });
}
