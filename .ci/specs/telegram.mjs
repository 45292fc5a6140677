// Checks the requests that the fake Telegram recorded against the Bot API reference.
// Usage: node .ci/specs/telegram.mjs RECORDED_FILE SPECS_FOLDER
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const [recordedFile, specsFolder] = process.argv.slice(2);
const referenceFile = [join(specsFolder, 'telegram/api.json'), join(specsFolder, 'api.json')].find(existsSync);
if (!referenceFile) throw new Error(`No Bot API reference in ${specsFolder}`);
const { version, methods, types } = JSON.parse(readFileSync(referenceFile, 'utf8'));

// The reference is of Bot API 10.1. These come from 10.2 and 10.3, as @grammyjs/types describes them.
const field = (name, type, required = false) => ({ name, types: [type], required });
types.EphemeralMessageParameters ??= {
  fields: [field('receiver_user_id', 'Integer', true), field('callback_query_id', 'String')],
};
for (const method of ['sendMessage', 'sendPhoto', 'sendDocument']) {
  methods[method].fields.push(field('ephemeral_message_parameters', 'EphemeralMessageParameters'));
}
methods.sendMessageDraft.fields.push(field('can_stop', 'Boolean'));
types.BotCommand.fields.push(field('is_ephemeral', 'Boolean'));
types.EphemeralReplyParameters = { fields: [field('ephemeral_message_id', 'Integer', true)] };
for (const { fields = [] } of Object.values(methods)) {
  fields.find(({ name }) => name === 'reply_parameters')?.types.push('EphemeralReplyParameters');
}

const PRIMITIVES = {
  String: (value) => typeof value === 'string',
  Integer: Number.isInteger,
  Float: Number.isFinite,
  Boolean: (value) => typeof value === 'boolean',
  InputFile: (value) => String(value).startsWith('attach://'),
};

function problemsOfType(value, type, path) {
  if (type in PRIMITIVES) return PRIMITIVES[type](value) ? [] : [`${path} is not ${type}`];
  if (type.startsWith('Array of ')) {
    if (!Array.isArray(value)) return [`${path} is not an array`];
    return value.flatMap((item) => problemsOfType(item, type.slice('Array of '.length), `${path}[]`));
  }
  const { subtypes, fields } = types[type];
  return subtypes ? problemsOfUnion(value, subtypes, path) : problemsOfFields(value, fields, path);
}

/** Those of the alternative that fits best. */
const problemsOfUnion = (value, alternatives, path) =>
  alternatives.map((type) => problemsOfType(value, type, path)).sort((a, b) => a.length - b.length)[0];

function problemsOfFields(value, fields = [], path) {
  if (typeof value !== 'object' || value === null) return [`${path} is not an object`];
  const unknown = Object.keys(value).filter((key) => !fields.some(({ name }) => name === key));
  return [
    ...unknown.map((key) => `${path}.${key} is not in the reference`),
    ...fields.flatMap(({ name, types: alternatives, required, description }) => {
      if (!(name in value)) return required ? [`${path}.${name} is missing`] : [];
      const fixed = name === 'type' && /must be (\w+)$/.exec(description)?.[1];
      if (fixed && value.type !== fixed) return [`${path}.type is not ${fixed}`];
      return problemsOfUnion(value[name], alternatives, `${path}.${name}`);
    }),
  ];
}

const lines = existsSync(recordedFile) ? readFileSync(recordedFile, 'utf8').split('\n').filter(Boolean) : [];
const requests = lines.map((line) => JSON.parse(line));
const problems = new Set(
  requests.flatMap(({ method, params }) =>
    methods[method] ? problemsOfFields(params, methods[method].fields, method) : [`${method} is not in the reference`],
  ),
);
if (requests.length === 0) problems.add(`${recordedFile} holds no requests`);

for (const problem of problems) console.error(`Telegram: ${problem}`);
if (problems.size > 0) process.exit(1);
const used = new Set(requests.map(({ method }) => method));
console.log(`Telegram: ${requests.length} requests to ${used.size} methods agree with ${version}`);
