import { LLMock } from '@copilotkit/aimock';
import { afterAll, beforeAll, expect, test } from 'vitest';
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
