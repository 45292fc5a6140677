// Checks that real tool definitions load, validate arguments, and reach each model provider within its rules, and
// that a large catalogue stays out of the first prompt.
// After a build: node .ci/tool-definitions.mjs FOLDER, where FOLDER holds github/ and livemcpbench/, or tools/ with them.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { adaptDefinition } from '../dist/src/tools/adapt.js';
import { readDefinitions } from '../dist/src/tools/definition.js';
import { offeredName } from '../dist/src/tools/names.js';
import { providerFaults } from '../test/tools/provider-rules.mjs';
import { firstPrompt } from './first-prompt.mjs';

const EXPECTED = 644;
const LARGE_CATALOGUE = 527;
const [given] = process.argv.slice(2);
assert(given, 'Usage: node .ci/tool-definitions.mjs FOLDER');
const folder = existsSync(join(given, 'tools')) ? join(given, 'tools') : given;

const serverNameOf = (name) =>
  `s-${name}`
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .slice(0, 32);

const listed = ['github', 'livemcpbench'].flatMap((set) =>
  readFileSync(join(folder, set, 'tools.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .map((tool) => ({ set, server: serverNameOf(tool._meta?.server ?? set), tool })),
);
assert.equal(listed.length, EXPECTED);

/** The least that a model could send, going by the offered schema alone. */
function example(schema) {
  if (schema.anyOf) return example(schema.anyOf[0]);
  if (schema.enum) return schema.enum[0];
  const text = schema.description?.includes('(format: "uri")') ? 'https://example.com' : 'x';
  const number = schema.minimum ?? Math.min(1, schema.maximum ?? 1);
  if (schema.type === 'array') return Array.from({ length: schema.minItems ?? 0 }, () => example(schema.items));
  if (schema.type !== 'object') {
    return { string: text.padEnd(schema.minLength ?? 0, 'x'), number, integer: number, boolean: true }[schema.type];
  }
  return Object.fromEntries((schema.required ?? []).map((name) => [name, example(schema.properties[name])]));
}

const counts = { accepted: 0, constrained: 0, refused: 0 };
const offers = listed.map(({ server, tool }) => {
  const [definition] = readDefinitions([tool], (text) => text);
  const { inputSchema, check, setAside } = adaptDefinition(definition);
  assert.equal(setAside, undefined, `${tool.name}: ${setAside}`);
  const declared = Object.keys(tool.inputSchema.properties ?? {});
  assert(Object.keys(inputSchema.properties).length >= declared.length, `${tool.name} lost a parameter`);

  // The example is blind to patterns and to formats other than URLs, so those alone may refuse it.
  const { problem } = check(example(inputSchema));
  if (problem) assert.match(problem, /does not match (pattern|format)/, `${tool.name}: ${problem}`);
  counts[problem ? 'constrained' : 'accepted']++;
  if (tool.inputSchema.required?.length) {
    assert.match(check({}).problem ?? '', /required/, `${tool.name} accepts a call with nothing in it`);
    counts.refused++;
  }
  return { name: offeredName(server, definition.name), description: definition.description, inputSchema };
});

assert.deepEqual(await providerFaults(offers), []);
console.log(`${offers.length} definitions load, and are within each provider's rules on the wire.`);
console.log(`${counts.accepted} accept generated arguments; ${counts.constrained} also ask for a pattern or format.`);
console.log(`All ${counts.refused} that have required parameters refuse a call without them.`);

const isLarge = (_each, index) => listed[index].set === 'livemcpbench';
const large = listed.filter(isLarge);
assert.equal(large.length, LARGE_CATALOGUE);
const prompt = await firstPrompt(large);
const isSearch = (tool) => tool.function.name.endsWith('find_tools');
const searched = /Servers: (.*)\.$/.exec(prompt.tools.find(isSearch).function.description)[1].split(', ');
assert.deepEqual(new Set(searched), new Set(large.map(({ server }) => server)));

// The same request, with every schema in place of the search.
const schemas = offers
  .filter(isLarge)
  .map(({ inputSchema, ...offer }) => ({ type: 'function', function: { ...offer, parameters: inputSchema } }));
const whole = { ...prompt, tools: [...schemas, ...prompt.tools.filter((tool) => !isSearch(tool))] };
const [sent, full] = [prompt, whole].map((body) => Buffer.byteLength(JSON.stringify(body)));
console.log(`With ${large.length} tools the first prompt has ${sent} bytes; with every schema it would have ${full}.`);
assert(sent <= full / 10, 'The first prompt is more than a tenth of the full size.');
