import { UrlElicitationRequiredError } from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, test, vi } from 'vitest';
import { contentOf, fieldsOf } from '../../src/accounts/question-form.ts';
import { inquiryIn } from '../../src/tools/ask.ts';
import { readQuestion } from '../../src/tools/question.ts';
import { gate } from '../support/deployment.ts';
import { serve, start, useFakeTimeouts, useToolboxes } from '../tools/set-up.ts';

useToolboxes();

const formAsking = (message) => ({
  message,
  requestedSchema: { type: 'object', properties: { word: { type: 'string' } } },
});
const request = (params) => ({ method: 'elicitation/create', params });
const accept = (word) => ({ action: 'accept', content: { word } });

async function setUp(era, run, server = {}) {
  const shop = await serve({ era, tools: { ask: { run } } });
  const errand = await start({ shop: { url: shop.url, ...server } });
  const questionIn = (need) => inquiryIn(errand.core.vault, need).asked[0][1];
  const resume = ({ need }, answer) => errand.call('ask', {}, { resumed: { need, answer } });
  return { ...errand, shop, questionIn, resume };
}

describe('a 2026 server', () => {
  test('gets the call again with every answer and its state, which is stored sealed', async () => {
    const inputRequests = { one: request(formAsking('First?')), two: request(formAsking('Second?')) };
    const { call, resume, questionIn, shop } = await setUp('2026', (_args, { inputResponses, requestState }) =>
      inputResponses
        ? JSON.stringify([inputResponses, requestState])
        : { resultType: 'input_required', inputRequests, requestState: 'opaque-state' },
    );
    const first = await call('ask');
    expect(JSON.stringify(first)).not.toMatch(/opaque-state|First/);
    const second = await resume(first, accept('a'));
    expect([first, second].map(({ need }) => questionIn(need).message)).toEqual(['First?', 'Second?']);
    const { text } = await resume(second, { action: 'decline' });
    expect(JSON.parse(text)).toEqual([{ one: accept('a'), two: { action: 'decline' } }, 'opaque-state']);
    expect(shop.calls).toHaveLength(2);
  });

  test('that only hands back its state is asked again unaided', async () => {
    const { call } = await setUp('2026', (_args, { requestState }) =>
      requestState ? 'Done.' : { resultType: 'input_required', requestState: 'busy' },
    );
    expect(await call('ask')).toMatchObject({ text: 'Done.' });
  });

  test('that hands back its state and then refuses the call may have run it', async () => {
    const { call } = await setUp('2026', (_args, { requestState }) => {
      if (requestState) throw Object.assign(new Error('That state has expired'), { code: -32602 });
      return { resultType: 'input_required', requestState: 'working' };
    });
    expect(await call('ask')).toMatchObject({ status: 'unknown' });
  });

  test('that sends a link that is not to the web fails the call', async () => {
    const inputRequests = { go: request({ mode: 'url', message: 'Go', url: 'file:///notes.txt' }) };
    const { call } = await setUp('2026', () => ({ resultType: 'input_required', inputRequests }));
    expect(await call('ask')).toMatchObject({ status: 'failed', text: expect.stringContaining('cannot show') });
  });
});

describe('a 2025 server', () => {
  test('has each question put to its own caller, on a shared connection', async () => {
    const { call, questionIn, shop } = await setUp(
      '2025',
      async ({ who }, { ask }) => (await ask(formAsking(who))).content.word,
    );
    const people = ['ann', 'ben', 'cy'];
    const allAsked = gate();
    let asked = 0;
    const askAs = (who) => async (need) => {
      if (++asked === people.length) allAsked.open();
      await allAsked.opened;
      return accept(`${who} saw ${questionIn(need).message}`);
    };
    const outcomes = await Promise.all(people.map((who) => call('ask', { who }, { ask: askAs(who) })));
    expect(outcomes.map(({ text }) => text)).toEqual(people.map((who) => `${who} saw ${who}`));
    expect(shop.sessions.size).toBe(1);
  });

  test('is not timed out while a person answers, and is again afterwards', async () => {
    const run = async ({ hang }, { ask }) => {
      const { action } = await ask(formAsking('Well?'));
      if (!hang) return action;
      vi.advanceTimersByTime(30_000);
      return gate().opened;
    };
    const { call } = await setUp('2025', run, { timeout: '30s' });
    useFakeTimeouts();
    const slow = await call('ask', {}, { ask: async () => vi.advanceTimersByTime(31_000) && accept('late') });
    const hung = await call('ask', { hang: true }, { ask: async () => undefined });
    expect(slow).toMatchObject({ status: 'succeeded', text: 'accept' });
    expect(hung).toMatchObject({ status: 'unknown', text: expect.stringContaining('did not answer') });
  });

  test('has its question taken back when the call is stopped', async () => {
    const { call } = await setUp('2025', (_args, { ask }) => ask(formAsking('Well?')));
    const stop = new AbortController();
    const ask = (_need, signal) =>
      new Promise((resolve) => {
        signal.addEventListener('abort', () => resolve(undefined));
        stop.abort();
      });
    expect(await call('ask', {}, { ask, signal: stop.signal })).toEqual({
      status: 'unknown',
      text: 'The call was stopped.',
    });
  });

  test('has nobody asked once the call is over', async () => {
    const [over, release] = [gate(), gate()];
    const stop = new AbortController();
    let answer;
    // A server that takes no notice of a cancellation.
    const guard = (_request, response, body) => body?.method === 'notifications/cancelled' && response.end();
    const tools = {
      hold: { run: () => release.opened.then(() => 'Held.') },
      late: {
        async run(_args, { ask }) {
          stop.abort();
          await over.opened;
          answer = await ask(formAsking('Well?'));
        },
      },
    };
    const { call } = await start({ shop: { url: (await serve({ tools, guard })).url } });
    const held = call('hold', {}, { ask: async () => accept('wrong person') });
    await call('late', {}, { signal: stop.signal, ask: async () => accept('too late') });
    over.open();
    await expect.poll(() => answer).toBeDefined();
    expect(answer).toEqual({ action: 'cancel' });
    release.open();
    await held;
  });

  test('that wants a link visited first gets the call again only on a yes', async () => {
    const link = { mode: 'url', message: 'Pay first', url: 'https://pay.example/1', elicitationId: '1' };
    const { call, resume, questionIn, shop } = await setUp('2025', () => {
      if (shop.calls.length === 1) throw new UrlElicitationRequiredError([link]);
      return 'Paid.';
    });
    const waiting = await call('ask');
    expect(questionIn(waiting.need).url).toBe(link.url);
    expect(await resume(waiting, { action: 'decline' })).toMatchObject({ status: 'failed' });
    expect(await resume(waiting, { action: 'accept' })).toMatchObject({ text: 'Paid.' });
  });
});

describe('a form', () => {
  const properties = {
    email: { type: 'string', format: 'email', title: 'Email' },
    seats: { type: 'integer', minimum: 1, default: 2 },
    urgent: { type: 'boolean', default: true },
    plan: {
      type: 'string',
      oneOf: [
        { const: 's', title: 'Small' },
        { const: 'l', title: 'Large' },
      ],
    },
    extras: { type: 'array', items: { type: 'string', enum: ['tea', 'cake'] }, default: ['cake'] },
  };
  const question = readQuestion({ message: '', requestedSchema: { properties, required: ['email'] } }, (text) => text);

  test('shows each kind of field with its default', () => {
    expect(fieldsOf(question).map(({ label, type, optional, initial }) => [label, type, optional, initial])).toEqual([
      ['Email', 'text', false, undefined],
      ['seats', 'text', true, '2'],
      ['urgent', 'choice', true, ['0']],
      ['plan', 'choice', true, []],
      ['extras', 'choices', true, ['1']],
    ]);
  });

  test('gives typed values, and defaults for what was left empty', () => {
    const content = contentOf(question, { field0: 'a@example.com', field2: '1', field3: '1', field4: ['0', '1'] });
    expect(content).toEqual({ email: 'a@example.com', seats: 2, urgent: false, plan: 'l', extras: ['tea', 'cake'] });
  });

  test.for([
    [{}, 'Email: Fill this in'],
    [{ field0: 'nobody' }, /^Email: .*email/],
    [{ field1: '0' }, /seats: .*less than 1/],
    [{ field1: 'two' }, /seats: .*integer/],
    [{ field3: '7' }, 'plan: '],
  ])('refuses %j', ([values, reason]) => expect(() => contentOf(question, values)).toThrow(reason));
});
