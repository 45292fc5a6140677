import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { writeConfigFile } from '../../src/settings/file.ts';
import { unknownPlatforms } from '../../src/settings/platforms.ts';
import { settingsSchema } from '../../src/settings/schema.ts';
import { checkShape } from '../../src/settings/validate.ts';
import { open, useSettings } from './set-up.ts';

useSettings();

const SECRETS = ['token', 'value', 'clientSecret', 'apiKey'];
const SECRET = 'never-exported';

const { constant, constantFrom: oneOf } = fc;
const AWKWARD = [
  `\${HOME}`,
  `$\${A}`,
  'no',
  'null',
  '007',
  '1e3',
  '~',
  '#',
  ': ',
  '- ',
  '"',
  "'",
  '\\',
  ' ',
  '\n',
  '\r\n',
  '\t',
  '\x1b[1m',
  'é😀',
];
const text = fc.array(fc.oneof(oneOf(...AWKWARD), fc.string()), { maxLength: 4 }).map((parts) => parts.join(''));

/** Values that refer to one another soundly. A pattern of the schema gets the first two that fit it. */
const SAMPLES = [
  'slack:U1',
  'discord:900100900100900100',
  '15s',
  'openai:gpt-5',
  'X-Key',
  'https://example.com/a?b=1#c',
];
const BY_NAME = {
  servers: ['orders'],
  bots: ['main'],
  groups: ['leads', 'true'],
  links: ['telegram:1001'],
  tools: ['orders/*', 'orders/a: b/c'],
  when: ['amount', '1', 'a.b'],
  delegates: ['other'],
  knowledge: ['/srv/hand book', 'https://example.com/faq'],
  communities: ['telegram:-100500'],
  outcome: ['ask'],
  quorum: [1],
  ...Object.fromEntries(SECRETS.map((name) => [name, [SECRET]])),
};

/** Follows the schema, so that a new setting is covered without a change here. Every setting is present. */
function arbitraryOf(schema, name) {
  const { type, items, properties, additionalProperties, pattern, format, minimum, maximum, maxLength } = schema;
  const choices = schema.oneOf ?? schema.anyOf;
  if (choices) return fc.oneof(...choices.map((choice) => arbitraryOf(choice, name)));
  if (type === 'array') return fc.array(arbitraryOf(items, name), { minLength: 1, maxLength: 2 });
  if (properties) {
    return fc.record(
      Object.fromEntries(Object.entries(properties).map(([key, inner]) => [key, arbitraryOf(inner, key)])),
    );
  }
  if (type === 'object') {
    const keys = BY_NAME[name] ?? schema.propertyNames.enum;
    return fc.record(Object.fromEntries(keys.map((key) => [key, arbitraryOf(additionalProperties, 'entry')])));
  }
  if (BY_NAME[name] ?? schema.enum) return oneOf(...(BY_NAME[name] ?? schema.enum));
  if ('const' in schema) return constant(schema.const);
  if (format === 'uri') return constant(SAMPLES.at(-1));
  if (pattern) return oneOf(...SAMPLES.filter((sample) => new RegExp(pattern).test(sample)).slice(0, 2));
  if (type === 'boolean') return fc.boolean();
  if (type === 'integer') return fc.integer({ min: minimum, max: Math.min(maximum, 1e10) });
  if (type === 'number') return fc.oneof(oneOf(0.5, -1e-7, 1e21), fc.integer());
  return text.map((words) => words.slice(0, maxLength) || 'x');
}

const documents = arbitraryOf(z.toJSONSchema(settingsSchema, { io: 'input' }));

const withoutSecrets = (document) =>
  JSON.parse(JSON.stringify(document, (_, value) => (value === SECRET ? undefined : value)));

test('an export changes nothing where it came from, and gives an empty deployment every setting but the secrets', async () => {
  const property = fc.asyncProperty(documents, async (generated) => {
    const document = { ...generated, bots: { ...generated.bots, other: {} } };
    const origin = await open();
    await origin.settings.change('slack:U1', (empty) => Object.assign(empty, document));
    const exported = writeConfigFile(await origin.settings.document());
    expect(exported).not.toContain(SECRET);
    expect(await origin.apply(exported)).toEqual([]);

    const copy = await open();
    await copy.apply(exported);
    expect(await copy.settings.document()).toEqual(withoutSecrets(document));
  });
  await fc.assert(property, { seed: 10, numRuns: 15, endOnFailure: true });
});

test('the platform of an id is checked in every setting that takes one', () => {
  const ids = /"(slack|discord|telegram):/g;
  const property = fc.property(documents, (generated) => {
    const written = JSON.stringify(generated).match(ids);
    expect(unknownPlatforms(checkShape({}), checkShape(generated), [])).toHaveLength(written.length);
  });
  fc.assert(property, { seed: 10, numRuns: 15, endOnFailure: true });
});
