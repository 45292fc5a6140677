import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];
const GEMINI_KEYS = `type format description nullable enum items minItems maxItems properties required minLength
  maxLength minimum maximum pattern anyOf default title`.split(/\s+/);

const OPENAI = { name: /^[\w-]{1,64}$/, parameter: /^/ };
const fromChat = ({ tools }) => tools.map((tool) => [tool.function.name, tool.function.parameters]);

/** How each provider is reached, where its tools are in a request, and what it demands of them. */
const PROVIDERS = {
  'OpenAI responses': {
    ...OPENAI,
    model: (options) => createOpenAI(options).responses('gpt-5'),
    sent: ({ tools }) => tools.map((tool) => [tool.name, tool.parameters]),
  },
  'OpenAI chat': { ...OPENAI, model: (options) => createOpenAI(options).chat('gpt-5'), sent: fromChat },
  'OpenAI-compatible': {
    ...OPENAI,
    model: (options) => createOpenAICompatible({ ...options, name: 'local' })('model'),
    sent: fromChat,
  },
  Anthropic: {
    name: /^[\w-]{1,64}$/,
    parameter: /^[\w.-]{1,64}$/,
    model: (options) => createAnthropic(options)('claude-sonnet-4-5'),
    sent: ({ tools }) => tools.map((tool) => [tool.name, tool.input_schema]),
  },
  Google: {
    name: /^[A-Za-z_][\w.:-]{0,127}$/,
    parameter: /^[A-Za-z_]\w{0,63}$/,
    isGemini: true,
    model: (options) => createGoogleGenerativeAI(options)('gemini-2.5-flash'),
    sent: ({ tools }) =>
      tools[0].functionDeclarations.map((tool) => [tool.name, tool.parameters ?? { type: 'object', properties: {} }]),
  },
};

function* schemaFaults(schema, rules) {
  if (!schema.anyOf && !TYPES.includes(schema.type)) yield `the type ${schema.type}`;
  if (schema.type === 'array' && !schema.items) yield 'an array with no items';
  if (schema.$ref) yield 'a reference';
  const properties = schema.properties ?? {};
  for (const name of Object.keys(properties)) if (!rules.parameter.test(name)) yield `the parameter name ${name}`;
  for (const name of schema.required ?? []) if (!(name in properties)) yield `${name} required but not declared`;
  if (rules.isGemini) {
    for (const key of Object.keys(schema)) if (!GEMINI_KEYS.includes(key)) yield `the keyword ${key}`;
    if (schema.enum?.some((value) => typeof value !== 'string' || !value)) yield 'an enum that is not of words';
  }
  for (const inner of [Object.values(properties), schema.items ?? [], schema.anyOf ?? []].flat()) {
    yield* schemaFaults(inner, rules);
  }
}

/** Has each installed provider build a request with these tools, and lists what in it breaks that provider's rules. */
export async function providerFaults(offers) {
  const faults = [];
  for (const [provider, rules] of Object.entries(PROVIDERS)) {
    let body;
    const fetch = async (_url, init) => {
      body = JSON.parse(init.body);
      throw new Error('Nothing is sent');
    };
    const prompt = [{ role: 'user', content: [{ type: 'text', text: 'Hello' }] }];
    const tools = offers.map((offer) => ({ type: 'function', ...offer }));
    const model = rules.model({ apiKey: 'key', baseURL: 'https://model.invalid', fetch });
    await model.doStream({ prompt, tools }).catch((error) => body ?? Promise.reject(error));

    const sent = rules.sent(body);
    if (new Set(sent.map(([name]) => name)).size !== offers.length)
      faults.push(`${provider}: a name is lost or repeated`);
    for (const [name, schema] of sent) {
      const found = [...schemaFaults(schema, rules)];
      if (!rules.name.test(name)) found.push('its name');
      if (schema.type !== 'object' || !schema.properties || schema.anyOf || schema.oneOf || schema.allOf) {
        found.push('a root that is not a plain object');
      }
      faults.push(...found.map((fault) => `${provider}, ${name}: ${fault}`));
    }
  }
  return faults;
}
