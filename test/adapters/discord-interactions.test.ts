import { expect, test } from 'vitest';
import { defineCommand } from '../../adapters/discord/commands.ts';
import { commandSummaries } from '../../src/commands/run-command.ts';
import { FEATURES } from '../../src/features.ts';
import { until } from '../fakes/discord/interactions.ts';
import { attempt, startRig } from '../fakes/discord/rig.ts';
import { checkCommand } from '../fakes/discord/rules.ts';
import { USERS } from '../fakes/discord/world.ts';

const argument = (name, fields) => ({
  name,
  summary: 'About it. '.repeat(9),
  required: false,
  suggests: false,
  ...fields,
});
const command = (name, args = [], takesFile = false) => ({
  name,
  summary: 'Does it. '.repeat(15),
  takesFile,
  arguments: args,
});
const commands = [
  command('help'),
  command('tool set', [
    argument('readOnly', { choices: ['yes', 'no'] }),
    argument('tool', { required: true, suggests: true }),
  ]),
  command('admin add', [argument('person')], true),
  ...Array.from({ length: 57 }, (_, index) =>
    command(
      `group${index % 19} verb${index}`,
      ['a', 'b', 'c'].map((name) => argument(name)),
    ),
  ),
];
const options = [
  { value: 'a', label: 'A' },
  { value: 'b', label: 'B' },
];
const form = {
  action: 'form:1',
  title: 'Add a server',
  intro: 'Keys stay secret.',
  fields: [
    { name: 'key', label: 'Key', type: 'secret' },
    { name: 'note', label: 'Note', type: 'paragraph', optional: true },
    { name: 'auth', label: 'Auth', type: 'choice', options },
    { name: 'tools', label: 'Tools', type: 'choices', options },
  ],
};

async function withButton() {
  const rig = await startRig({ commands });
  const chat = rig.fake.thread();
  const card = { summary: 'Go?', sections: [{ buttons: [{ label: 'Go', action: 'go:1' }] }] };
  await rig.adapter.sendCard(await rig.ask(chat), card, attempt());
  return { ...rig, chat, press: await chat.button('Go') };
}

test('sixty commands fit in /errand, which is registered only when it has changed', async () => {
  const { fake, restart } = await startRig({ commands });
  expect((await fake.thread().command('alice', 'group0 verb0')).text).toBe('Done.');
  await restart();
  await fake.direct('alice').command('alice', 'help');
  expect(fake.world.requests.filter(({ route }) => route.startsWith('PUT'))).toHaveLength(1);
});

test('with more first words than Discord allows, the last ones move under /errand more and still arrive', async () => {
  const { fake, host } = await startRig({
    commands: Array.from({ length: 27 }, (_, index) => command(`word${index}`)),
  });
  await fake.thread().command('alice', 'more word24');
  expect(host.command.mock.calls).toMatchObject([[{ text: 'word24' }]]);
  expect(fake.world.commands[0].options).toHaveLength(25);
});

test.each([[[]], [['extra']], [['extra add', 'extra remove']]])(
  "Discord accepts Errand's own commands, with %j added",
  (names) => {
    const all = [...commandSummaries({ features: FEATURES }), ...names.map((name) => command(name))];
    const advice = '/errand has outgrown Discord: 25 first words, 25 commands under each, and 8,000 characters';
    expect(() => checkCommand(defineCommand(all)), advice).not.toThrow();
  },
);

test("options, mentions, files and suggestions arrive under the host's names", async () => {
  const { fake, host, adapter } = await startRig({ commands });
  const chat = fake.thread();
  await chat.command('admin', 'tool set refund readOnly=yes');
  await chat.command('admin', `admin add <@${USERS.bob.id}>`, { name: 'a.md', data: Buffer.from('hi') });
  const [[set], [add]] = host.command.mock.calls;
  expect(set).toMatchObject({ text: 'tool set', args: { tool: 'refund', readOnly: 'yes' } });
  expect(add.args).toEqual({ person: fake.people.bob });
  expect(await adapter.download(add.attachment, 10)).toHaveLength(2);

  host.suggest.mockResolvedValue(Array.from({ length: 30 }, (_, index) => ({ value: `t${index}`, label: 'T' })));
  expect(await chat.suggest('admin', 'tool set ref')).toHaveLength(25);
  expect(host.suggest.mock.calls[0][0]).toMatchObject({ command: 'tool set', argument: 'tool', typed: 'ref' });
});

test('a click opens a modal, whose values reach the host', async () => {
  const { host, adapter, press, received } = await withButton();
  expect([form, { ...form, fields: [...form.fields, form.fields[0]] }].map(adapter.canShow)).toEqual([true, false]);
  host.click.mockResolvedValue({ form });
  host.submit.mockResolvedValue({ markdown: 'Saved.' });
  const reply = await (await press('alice')).form.submit({ Key: 'secret', Auth: 'A', Tools: ['B'] });
  expect(reply.text).toBe('Saved.');
  const [{ action, values, place }] = host.submit.mock.calls[0];
  expect([action, values]).toEqual(['form:1', { key: 'secret', auth: 'a', tools: ['b'] }]);
  expect(place.conversation).toBe(received()[0].place.conversation);
});

test('a slow host is covered by a deferral, and its late form waits behind a button', async () => {
  const { fake, host, chat, press } = await withButton();
  const deferred = () => until(() => fake.world.requests.filter(({ route }) => route.endsWith('callback')).length >= 2);
  host.click.mockImplementation(() => deferred().then(() => ({ markdown: 'Refunded.' })));
  host.command.mockImplementation(() => deferred().then(() => ({ form })));
  const [clicked, commanded] = await Promise.all([press('alice'), chat.command('alice', 'help')]);
  await expect.poll(() => clicked.text).toBe('Refunded.');
  expect((await commanded.click('Open the form')).form.title).toBe(form.title);
});

test('a long reply comes whole with its file, and a failure of storage is owned up to', async () => {
  const { host, chat, press } = await withButton();
  const file = { name: 'audit.csv', mediaType: 'text/csv', data: Buffer.from('a') };
  host.command.mockResolvedValue({ markdown: 'word '.repeat(1000), file });
  const reply = await chat.command('admin', 'help');
  await expect.poll(() => [reply.text.match(/word/g).length, reply.files.length]).toEqual([1000, 1]);
  host.click.mockRejectedValue(new Error('no database'));
  expect((await press('alice')).text).toContain('try again');
});
