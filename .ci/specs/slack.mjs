// Checks the requests that the fake Slack recorded against Slack's method reference, and the app's scopes too.
// Usage, after a build: node .ci/specs/slack.mjs RECORDED_FILE SPECS_FOLDER
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { manifest } from '../../dist/adapters/slack/setup.js';

const [recordedFile, specsFolder] = process.argv.slice(2);
const methodsFolder = [join(specsFolder, 'slack/methods'), join(specsFolder, 'methods')].find(existsSync);
if (!methodsFolder) throw new Error(`No Slack method reference in ${specsFolder}`);

// Arguments travel as a form, so numbers and booleans are text.
const TYPES = {
  boolean: (value) => value === 'true' || value === 'false',
  integer: (value) => /^\d+$/.test(value),
  number: (value) => /^\d+(\.\d+)?$/.test(value),
  array: Array.isArray,
  string: (value) => typeof value === 'string',
};

function problemsOf({ method, args }) {
  const file = join(methodsFolder, `${method}.json`);
  if (!existsSync(file)) return [`${method} is not in the reference`];
  const reference = JSON.parse(readFileSync(file, 'utf8'));
  const { required = [], properties } = reference.args;
  // The token is a header. The reference asks every append for markdown_text, which Slack refuses beside chunks.
  const given = ['token', ...Object.keys(args), ...(args.chunks ? ['markdown_text'] : [])];
  const scopes = reference.scope?.bot ?? [];
  const isPermitted = scopes.length === 0 || scopes.some((scope) => manifest.oauth_config.scopes.bot.includes(scope));
  return [
    ...(isPermitted ? [] : [`${method} needs one of the scopes ${scopes}, which the manifest lacks`]),
    ...required.filter((name) => !given.includes(name)).map((name) => `${method} lacks ${name}`),
    ...Object.entries(args).flatMap(([name, value]) => {
      const property = properties[name];
      if (!property) return `${method} takes no ${name}`;
      if (TYPES[property.type]?.(value) === false) return `${method}: ${name} is not of type ${property.type}`;
      return property.enum?.includes(value) === false ? `${method}: ${name} is not one of ${property.enum}` : [];
    }),
  ];
}

const recorded = existsSync(recordedFile) ? readFileSync(recordedFile, 'utf8').trim() : '';
if (!recorded) throw new Error(`${recordedFile} holds no requests`);
const requests = recorded.split('\n').map((line) => JSON.parse(line));
const problems = [...new Set(requests.flatMap(problemsOf))];
if (problems.length > 0) throw new Error(`Slack requests differ from the reference:\n${problems.join('\n')}`);
console.log(
  `Slack: ${requests.length} requests to ${new Set(requests.map(({ method }) => method)).size} methods agree with the reference`,
);
