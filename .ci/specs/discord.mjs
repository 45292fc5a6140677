// Checks the requests that the fake Discord recorded against Discord's OpenAPI file.
// Usage: node .ci/specs/discord.mjs RECORDED_FILE SPECS_FOLDER
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Validator } from '@cfworker/json-schema';

const [recordedFile, specsFolder] = process.argv.slice(2);
const specFile = [join(specsFolder, 'discord/openapi.json'), join(specsFolder, 'openapi.json')].find(existsSync);
if (!specFile) throw new Error(`No Discord OpenAPI file in ${specsFolder}`);
const spec = JSON.parse(readFileSync(specFile, 'utf8').replaceAll('#/components/schemas/', '#/$defs/'));

// Discord ignores a field that it does not know, so a misspelt one would otherwise pass.
const $defs = spec.components.schemas;
for (const schema of Object.values($defs)) if (schema.properties) schema.additionalProperties ??= false;
const validators = new Map();

function problemsOf(value, schema, name) {
  if (!validators.has(schema)) validators.set(schema, new Validator({ ...schema, $defs }, '2020-12'));
  const { valid, errors } = validators.get(schema).validate(value);
  return valid ? [] : [`${name}: ${errors.at(-1).instanceLocation} ${errors.at(-1).error}`];
}

function check({ route, params, query, body }) {
  const [method, path] = route.split(' ');
  const operation = spec.paths[path]?.[method.toLowerCase()];
  if (!operation) return [`${route} is not in the reference`];
  const parameters = [...(spec.paths[path].parameters ?? []), ...(operation.parameters ?? [])];
  const problems = Object.entries({ ...params, ...query }).flatMap(([name, value]) => {
    const schema = parameters.find((parameter) => parameter.name === name)?.schema;
    if (!schema) return [`${route} takes no ${name}`];
    return problemsOf(schema.type === 'integer' ? Number(value) : value, schema, `${route} ${name}`);
  });
  const schema = operation.requestBody?.content['application/json']?.schema;
  if (body === undefined) return problems;
  return [...problems, ...(schema ? problemsOf(body, schema, route) : [`${route} takes no body`])];
}

const lines = existsSync(recordedFile) ? readFileSync(recordedFile, 'utf8').split('\n').filter(Boolean) : [];
const requests = lines.map((line) => JSON.parse(line));
const problems = new Set(requests.flatMap(check));
if (requests.length === 0) problems.add(`${recordedFile} holds no requests`);

for (const problem of problems) console.error(`Discord: ${problem}`);
if (problems.size > 0) process.exit(1);
const used = new Set(requests.map(({ route }) => route));
console.log(`Discord: ${requests.length} requests to ${used.size} routes agree with API version ${spec.info.version}`);
