import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { LLMock } from '@copilotkit/aimock';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { useDeployment } from '../support/deployment.ts';
import { runErrand } from '../support/errand.ts';

const PROVIDERS = ['openai', 'anthropic', 'google', 'ollama', 'openai-compatible'];
const PATHS = { openai: '/v1/responses', anthropic: '/v1/messages', google: '/v1beta/models/' };
const mock = new LLMock({ port: 0, host: '127.0.0.1' });
beforeAll(() => mock.start());
afterAll(() => mock.stop());

const errand = useDeployment({
  start: false,
  configure({ bots }) {
    for (const provider of PROVIDERS)
      bots[provider] = { ...structuredClone(bots.main), model: `${provider}:${provider}-model` };
  },
});

test.concurrent.for(PROVIDERS)('%s calls a tool through a card and answers from its result', async (provider) => {
  const order = errand.orders.create();
  const model = `${provider}-model`;
  mock.on({ model, toolResultContains: `Refunded 9 on ${order.id}` }, { content: `Refunded through ${provider}.` });
  mock.on({ model }, ({ tools }) => ({
    toolCalls: [
      {
        name: tools.find((tool) => tool.function.name.endsWith('refund_order')).function.name,
        arguments: { id: order.id, amount: 9 },
      },
    ],
  }));
  const addresses = ['OPENAI', 'ANTHROPIC', 'GOOGLE_GEMINI', 'OLLAMA'].map((name) => [`${name}_BASE_URL`, mock.url]);
  const env = { ...errand.options.env, ...Object.fromEntries(addresses), ANTHROPIC_API_KEY: 'a', GEMINI_API_KEY: 'g' };

  const { output } = await runErrand(['chat', provider], { ...errand.options, env }, 'Refund it\nyes\n');
  expect(output).toContain(`Refunded through ${provider}.`);
  expect(order.calls('refund_order')).toHaveLength(1);
  const paths = mock
    .getRequests()
    .filter(({ body }) => body?.model === model)
    .map(({ path }) => path);
  expect(paths).toEqual(Array(2).fill(expect.stringContaining(PATHS[provider] ?? '/v1/chat/completions')));
});

test('Anthropic is asked to cache what other conversations and the next turn will send too', async () => {
  const bodies = [];
  const relay = createServer(async (request, response) => {
    const body = await json(request);
    bodies.push(body);
    const answer = await fetch(mock.url + request.url, { method: 'POST', body: JSON.stringify(body) });
    response.writeHead(answer.status, { 'content-type': 'text/event-stream' }).end(await answer.text());
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void relay.close());
  mock.on({ model: 'cached' }, { content: 'Hello.' });
  const ANTHROPIC_BASE_URL = `http://127.0.0.1:${relay.address().port}`;
  const env = { ...errand.options.env, ERRAND_MODEL: 'anthropic:cached', ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY: 'a' };
  await runErrand(['chat', 'main'], { ...errand.options, env }, 'One\nTwo\nThree\n');

  const marked = ({ system, messages }) =>
    [system, ...messages.map(({ content }) => content)].flatMap((blocks, at) =>
      blocks.at(-1).cache_control ? at : [],
    );
  expect(bodies.map(marked)).toEqual([[0], [0, 2], [0, 4]]);
  const [, second, third] = JSON.parse(
    JSON.stringify(bodies, (key, value) => (key === 'cache_control' ? undefined : value)),
  );
  expect({ ...third, messages: third.messages.slice(0, 3) }).toEqual(second);
  for (const body of bodies) expect(body.cache_control).toEqual({ type: 'ephemeral' });
});
