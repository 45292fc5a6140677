import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { adaptDefinition } from '../../src/tools/adapt.ts';
import { offeredName } from '../../src/tools/names.ts';
import { providerFaults } from './provider-rules.mjs';

const adapt = (inputSchema) => adaptDefinition({ name: 'tool', description: '', inputSchema, hints: {} });
const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const string = { type: 'string' };

const AWKWARD = {
  bareArray: object({ list: { type: 'array' } }),
  rootChoice: {
    anyOf: [object({ id: string }, { required: ['id'] }), object({ email: string }, { required: ['email'] })],
  },
  reference: object(
    { to: { $ref: '#/$defs/a' }, from: { $ref: '#/$defs/a' } },
    { $defs: { a: object({ city: string }) } },
  ),
  recursive: object({ name: string, children: { type: 'array', items: { $ref: '#' } } }),
  merged: { allOf: [object({ a: string }, { required: ['a'] }), object({ b: string }, { required: ['b'] })] },
  oddNames: object({ 'x-y': string, x_y: string, $filter: { type: 'array', items: object({ 'a b': string }) } }),
  oddValues: object({ level: { enum: [1, 'high', '', null] }, many: { type: ['array', 'string'] }, any: true }),
  undeclared: { required: ['ghost'] },
  empty: {},
};

describe('what providers are offered', () => {
  test('awkward schemas break their rules as they are, and none once adapted', async () => {
    const offers = (convert) =>
      Object.entries(AWKWARD).map(([name, schema]) => ({ name, inputSchema: convert(schema) }));
    expect(await providerFaults(offers((schema) => schema).slice(0, 3))).not.toEqual([]);
    expect(await providerFaults(offers((schema) => adapt(schema).inputSchema))).toEqual([]);
  });

  test('adapting keeps what the model needs to know', () => {
    expect(adapt(AWKWARD.rootChoice).inputSchema).toEqual(object({ id: string, email: string }));
    expect(adapt(AWKWARD.merged).inputSchema).toEqual(object({ a: string, b: string }, { required: ['a', 'b'] }));
    const place = object({ city: string });
    expect(adapt(AWKWARD.reference).inputSchema).toEqual(object({ to: place, from: place }));
    const size = { type: 'integer', description: 'Page size', enum: [10, 20], default: 10, minimum: 1 };
    expect(adapt(object({ size })).inputSchema.properties.size).toEqual({
      type: 'integer',
      minimum: 1,
      description: 'Page size (default: 10) (one of: [10,20])',
    });
  });

  test('any JSON at all is set aside or comes out within the rules', async () => {
    const keys = ['type', 'properties', 'items', 'anyOf', 'oneOf', 'allOf', 'enum', 'const', 'required', '$ref', 'a-b'];
    const values = [fc.constantFrom('object', 'array', 'string', '#', '', 1, true, null)];
    const schemas = fc.sample(fc.object({ key: fc.constantFrom(...keys), values, maxDepth: 4 }), {
      seed: 1,
      numRuns: 300,
    });
    const offers = schemas
      .map((schema, index) => ({ name: `t${index}`, inputSchema: adapt(object({ value: schema })).inputSchema }))
      .filter(({ inputSchema }) => inputSchema);
    // About half are set aside, for a reference that leads nowhere.
    expect(offers.length).toBeGreaterThan(100);
    expect(await providerFaults(offers)).toEqual([]);
  });

  const doubling = (n) => [`d${n}`, object({ a: { $ref: `#/$defs/d${n + 1}` }, b: { $ref: `#/$defs/d${n + 1}` } })];
  const $defs = { ...Object.fromEntries(Array.from({ length: 30 }, (_, n) => doubling(n))), d30: string };
  test.each([
    [object({ a: { $ref: 'https://example.invalid/a.json' } }), 'not part of it'],
    [{ $ref: '#/$defs/d0', $defs }, 'too large'],
    [string, 'does not describe an object'],
    ['text', 'not a JSON Schema'],
  ])('a schema that cannot be adapted is set aside with the reason (%#)', (schema, reason) => {
    expect(adapt(schema).setAside).toContain(reason);
  });

  test('names are valid, and differ for different tools', () => {
    const tools = ['b', '_b', 'b__c', 'c', 'a.b', 'a b', '查询', '搜索', 'x'.repeat(100), 'x'.repeat(101)];
    const names = ['a', 'a_', 'a__b'].flatMap((server) => tools.map((tool) => offeredName(server, tool)));
    expect(new Set(names).size).toBe(names.length);
    for (const name of names) expect(name).toMatch(/^[A-Za-z][\w-]{0,63}$/);
    expect(offeredName('orders', 'get_order')).toBe('orders__get_order');
  });
});

describe('checking arguments', () => {
  test('respelt parameters get their names back, at any depth', () => {
    const { inputSchema, check } = adapt(AWKWARD.oddNames);
    const [dashed, plain, filter] = Object.keys(inputSchema.properties);
    const [spaced] = Object.keys(inputSchema.properties[filter].items.properties);
    expect(check({ [dashed]: '1', [plain]: '2', [filter]: [{ [spaced]: '3', [dashed]: 'data' }] })).toEqual({
      args: { 'x-y': '1', x_y: '2', $filter: [{ 'a b': '3', [dashed]: 'data' }] },
    });
  });

  test('the original schema decides, not the looser one that was offered', () => {
    expect(adapt(AWKWARD.rootChoice).check({}).problem).toContain('required property "id"');
    expect(adapt(AWKWARD.recursive).check({ children: [{ children: [{ name: 1 }] }] }).problem).toContain('0/name');
  });

  test.each([
    ['http://json-schema.org/draft-04/schema#', { minimum: 1, exclusiveMinimum: true }, 2, 1],
    ['http://json-schema.org/draft-07/schema#', { items: [string], additionalItems: false }, ['a'], ['a', 'b']],
    ['https://json-schema.org/draft/2019-09/schema', { dependentRequired: { a: ['b'] } }, {}, { a: 1 }],
    [undefined, { prefixItems: [string], items: false }, ['a'], [1]],
  ])('follows the draft %s', ($schema, value, good, bad) => {
    const { check } = adapt(object({ value }, { $schema }));
    expect(check({ value: good })).toEqual({ args: { value: good } });
    expect(check({ value: bad })).toHaveProperty('problem');
  });

  test('two schemas with one $id keep their own rules', () => {
    const checks = ['string', 'number'].map((type) => adapt(object({ a: { type } }, { $id: 'urn:same' })).check);
    expect(checks.map((check) => 'args' in check({ a: 1 }))).toEqual([false, true]);
  });

  test('a pattern that would run for years is cut short, and a foreign one is left to the server', () => {
    const { check } = adapt(object({ slow: { pattern: '^(a+)+$' }, python: { pattern: '(?P<n>x)' } }));
    expect(check({ slow: `${'a'.repeat(60)}!` }).problem).toContain('could not be checked');
    expect(check({ slow: 'aa', python: 'y' })).toHaveProperty('args');
  });
});
