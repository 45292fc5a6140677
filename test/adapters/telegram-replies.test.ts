import { expect, test } from 'vitest';
import { pause } from '../../src/support/time.ts';
import { FIRST_ATTEMPT, startRig } from '../fakes/telegram/rig.ts';

const card = { summary: 'Refund', sections: [{ title: 'Refund', buttons: [{ label: 'Deny', action: 'deny:1' }] }] };
const field = { name: 'reason', label: 'Reason', type: 'paragraph' };
const form = { action: 'reason:1', title: 'Deny the refund', fields: [field] };

async function withCard(options) {
  const rig = await startRig(options);
  const group = rig.fake.thread();
  await rig.adapter.sendCard(await rig.ask(group), card, FIRST_ATTEMPT);
  return { ...rig, group, deny: await group.button('Deny') };
}

test('passes on /errand, /help and /start, but never what a link put after /start', async () => {
  const { fake, host } = await startRig();
  for (const typed of ['/errand audit —json', '/help bot', '/start admin-add'])
    await fake.direct('bob').say('bob', typed);
  await expect
    .poll(() => host.command.mock.calls.map(([{ text }]) => text))
    .toEqual(['audit --json', 'help bot', 'help']);
});

test('a short reply to a click is a pop-up, and a longer one or a link is an ephemeral message', async () => {
  const { host, group, deny } = await withCard();
  for (const markdown of ['Only Alice may decide.', 'long '.repeat(60).trim(), 'Go to https://example.com/in']) {
    host.click.mockResolvedValueOnce({ markdown });
    expect((await deny('bob')).text).toBe(markdown);
  }
  expect(group.screen.sent.filter(({ isPrivateReply }) => isPrivateReply)).toHaveLength(2);
  expect(group.posts()).toHaveLength(1);
});

test('a reply with text, a card and a file stays out of the group, and its buttons act there', async () => {
  const { fake, host } = await startRig();
  const topic = fake.topicBeside(fake.thread());
  const file = { name: 'audit.csv', mediaType: 'text/csv', data: Buffer.from('a,b') };
  host.command.mockResolvedValue({ markdown: 'Here', card, file });

  const reply = await topic.command('admin', 'audit');
  expect(reply).toMatchObject({ text: 'Here\nRefund', files: [{ name: 'audit.csv', data: file.data }] });
  await reply.click('Deny');
  expect(host.click.mock.calls[0][0].place.conversation).toBe(host.command.mock.calls[0][0].place.conversation);
  expect(topic.everShown()).toEqual([]);
});

test.each([
  ['a group', (fake) => fake.thread()],
  ['a private chat', (fake) => fake.direct('alice')],
])('in %s, a click names its message if that is a card, and not if it is a private reply', async (_, open) => {
  const { fake, host, adapter, ask } = await startRig();
  const chat = open(fake);
  const posted = await adapter.sendCard(await ask(chat), card, { key: 'k-0', doubts: 1 });
  host.click.mockResolvedValueOnce({ card });
  await (await (await chat.button('Deny'))('alice')).click('Deny');
  expect(host.click.mock.calls.map(([click]) => click.posted)).toEqual([posted, undefined]);
});

test('without ephemeral messages the group gets only a pointer, until the person has opened a private chat', async () => {
  const { fake, host } = await startRig({ oldServer: true });
  const group = fake.thread();
  host.command.mockResolvedValue({ markdown: 'The secret', card });
  expect((await group.command('admin', 'mcp show')).buttons).toMatchObject([{ label: 'Open chat' }]);

  await fake.direct('admin').say('admin', 'hello');
  const reply = await group.command('admin', 'mcp show');
  expect(reply.text).toContain('The secret');
  await reply.click('Deny');
  expect(host.click.mock.calls[0][0].place.space).toBe(group.id);
  expect(group.everShown().join()).not.toContain('secret');
});

test('a button in a private chat stops acting in a group that the person has left', async () => {
  const { fake, host } = await startRig({ oldServer: true });
  const group = fake.thread();
  host.command.mockResolvedValue({ card });
  await fake.direct('bob').say('bob', 'hello');
  const reply = await group.command('bob', 'run');
  group.screen.room.members.clear();
  await reply.click('Deny');
  expect(host.click.mock.calls[0][0].place.space).toBeUndefined();
});

test.each([
  ['an ephemeral message', {}],
  ['a private chat', { oldServer: true }],
])('the answer to a form in %s is submitted after a restart, and starts no turn', async (_, options) => {
  const { fake, host, group, deny, restart } = await withCard(options);
  await fake.direct('alice').say('alice', 'hello');
  host.receive.mockClear();
  host.click.mockResolvedValue({ form });
  host.submit.mockResolvedValue({ markdown: 'Denied' });

  const asked = await deny('alice');
  await restart();
  expect((await asked.form.submit({ Reason: 'Too much' })).text).toBe('Denied');
  expect(host.submit.mock.calls).toMatchObject([
    [{ action: 'reason:1', values: { reason: 'Too much' }, place: { space: group.id } }],
  ]);
  expect(host.receive).not.toHaveBeenCalled();
});

test('an answer that arrives before its form has been stored is still submitted', async () => {
  const { fake, host } = await startRig();
  const store = host.notes.set;
  host.notes.set = (key, value) => pause(200).then(() => store(key, value));
  host.command.mockResolvedValue({ form });
  const asked = await fake.direct('alice').command('alice', 'ask-me');
  void asked.form.submit({ Reason: 'Too much' });
  await expect.poll(() => host.submit.mock.calls).toMatchObject([[{ values: { reason: 'Too much' } }]]);
  expect(host.receive).not.toHaveBeenCalled();
});

test.each([
  ['a group', (fake) => fake.thread()],
  ['a private chat', (fake) => fake.direct('alice')],
])('an answer in %s that overtakes the response to its question is submitted', async (_, open) => {
  const { fake, host } = await startRig();
  host.command.mockResolvedValue({ form });
  host.submit.mockResolvedValue({ markdown: 'Denied' });
  const chat = open(fake);
  chat.screen.withholdsPrompts = true;

  const asked = await chat.command('alice', 'deny');
  expect((await asked.form.submit({ Reason: 'Too much' })).text).toBe('Denied');
  expect(host.submit.mock.calls).toMatchObject([[{ values: { reason: 'Too much' } }]]);
  expect(host.receive).not.toHaveBeenCalled();
});

test('shows only forms with one field of text that is no secret', async () => {
  const { adapter } = await startRig();
  const forms = [[field], [field, field], [{ ...field, type: 'secret' }], [{ ...field, type: 'choice' }]];
  expect(forms.map((fields) => adapter.canShow({ ...form, fields }))).toEqual([true, false, false, false]);
});
