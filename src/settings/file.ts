import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  LineCounter,
  parseDocument,
  stringify,
  visit,
  type YAMLError,
} from 'yaml';
import { decode } from '../documents/decode.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { isObject } from '../support/json.ts';
import type { SettingsDocument } from './schema.ts';
import { maskSecrets } from './secrets.ts';
import { AS_TEXT, checkShape, describeMistake, InvalidSettings, type Mistake } from './validate.ts';

export interface ConfigFile {
  path: string;
  document: SettingsDocument;
  /** Turns mistakes into an error that names their lines in this file. */
  blame(mistakes: Mistake[]): UserError;
}

type Problem = [offset: number, problem: string];

/** A bot or a tool may be just a name. Any other setting with nothing after its colon counts as absent. */
const MAY_BE_BARE = /^bots\/[^/]+(\/tools\/.+)?$/;
/** `${NAME}`, or `$${NAME}` for the text itself. */
const VARIABLE = /\$(\$?)\{(\w+)\}/g;
/** A leading zero, or more digits than a number holds. */
const LOSES_DIGITS = /^(0\d+|-?\d{17,})$/;
/** One letter before the colon is a Windows drive. */
const ADDRESS = /^[a-z][a-z+]+:/i;

export async function readConfigFile(name: string, env: NodeJS.ProcessEnv): Promise<ConfigFile> {
  const text = await readFile(name)
    .then(decode)
    .catch((error) => {
      throw new UserError(
        `Cannot read ${name}: ${error.code === 'ENOENT' ? 'there is no such file.' : messageOf(error)}`,
      );
    });
  // As a failed export leaves it. Applying it would revoke all that the file granted.
  if (!text.trim()) throw new UserError(`${name} is empty. Write {} in it if you mean that. Nothing was applied.`);
  const lines = new LineCounter();
  const yaml = parseDocument(text, { lineCounter: lines, prettyErrors: false, merge: true, uniqueKeys: false });
  const refuse = (problems: Problem[]) => {
    const located = problems.map(([offset, problem]) => `${name}, line ${lines.linePos(offset).line}: ${problem}`);
    return new UserError([...located, 'Nothing was applied.'].join('\n'));
  };
  const blame = (mistakes: Mistake[]) =>
    refuse(
      mistakes.map(({ path, fix }) => {
        const isCurly = /^[“‘]/.test(String(yaml.getIn(path)));
        return [offsetOf(yaml, path), describeMistake({ path, fix: isCurly ? CURLY_QUOTES : fix })];
      }),
    );

  const [syntax] = yaml.errors;
  if (syntax) throw refuse([causeOf(syntax, text)]);
  const misread = misreadings(yaml);
  if (misread.length > 0) throw refuse(misread);
  try {
    const unset: Mistake[] = [];
    const document = expand(yaml.toJS() ?? {}, [], env, unset) as SettingsDocument;
    if (unset.length > 0) throw new InvalidSettings(unset);
    checkShape(document);
    for (const bot of Object.values(document.bots ?? {})) {
      bot.knowledge &&= bot.knowledge.map((source) => (ADDRESS.test(source) ? source : resolve(dirname(name), source)));
    }
    return { path: resolve(name), document, blame };
  } catch (error) {
    throw blame(error instanceof InvalidSettings ? error.mistakes : [{ path: [], fix: messageOf(error) }]);
  }
}

/** What comes along when a file is pasted from a page. */
const PASTED: [pattern: RegExp, problem: string][] = [
  [/^```/m, 'take out the Markdown fence around the settings.'],
  [/(^ *|:)\u00a0/m, 'there is a no-break space here. Type an ordinary one.'],
];

const CURLY_QUOTES = 'take out the curly quotes, or type straight ones.';

/** What breaks the line that it is on, and may be right elsewhere. */
const MISQUOTED: [pattern: RegExp, problem: string][] = [
  [/[{[].*[ [][“‘]/, CURLY_QUOTES],
  [/[{[].*(?<=[ [])\$\{/, 'put a variable in quotes when it is inside brackets.'],
];

function causeOf({ code, pos: [offset], message }: YAMLError, text: string): Problem {
  const [pattern, problem] = PASTED.find(([pattern]) => pattern.test(text)) ?? [];
  if (pattern && problem) return [text.search(pattern), problem];
  if (code === 'MULTIPLE_DOCS') return [offset, 'a second document starts here. Join the two.'];
  const [line = ''] = text.slice(text.lastIndexOf('\n', offset - 1) + 1).split('\n');
  const [, misquoted] = MISQUOTED.find(([pattern]) => pattern.test(line)) ?? [];
  return [offset, misquoted ?? `${message}. Check the indentation and quotes there.`];
}

/** What is valid YAML, and would not mean what its writer meant. */
function misreadings(yaml: Document): Problem[] {
  const problems: Problem[] = [];
  visit(yaml, {
    Map(_, { items }) {
      const seen = new Set<string>();
      for (const { value, range } of items.map(({ key }) => key).filter(isScalar)) {
        if (seen.has(String(value))) problems.push([range?.[0] ?? 0, `"${value}" is written twice. Join the two.`]);
        seen.add(String(value));
      }
    },
    Scalar(_, { value, source = '', range }) {
      if (typeof value !== 'number' || !LOSES_DIGITS.test(source)) return;
      problems.push([range?.[0] ?? 0, `this would lose digits as a number. ${AS_TEXT}`]);
    },
  });
  return problems;
}

function expand(value: unknown, path: string[], env: NodeJS.ProcessEnv, unset: Mistake[]): unknown {
  if (value === null) return MAY_BE_BARE.test(path.join('/')) ? {} : undefined;
  if (Array.isArray(value)) return value.map((item, index) => expand(item, [...path, `${index}`], env, unset));
  if (isObject(value)) {
    const entries = Object.entries(value).map(([key, inner]) => [key, expand(inner, [...path, key], env, unset)]);
    return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
  }
  if (typeof value !== 'string') return value;
  return value.replace(VARIABLE, (whole, literal, variable) => {
    if (literal) return whole.slice(1);
    if (!env[variable]) unset.push({ path, fix: `set ${variable} in the environment or in .env` });
    return env[variable] ?? '';
  });
}

/** Where the setting is written, or else the nearest one around it. */
function offsetOf(yaml: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const [outer, key] = [path.slice(0, -1), String(path.at(-1))];
  const parent = yaml.getIn(outer, true);
  const node = isMap(parent)
    ? parent.items.find((pair) => isScalar(pair.key) && String(pair.key.value) === key)?.key
    : isCollection(parent) && parent.get(key, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(yaml, outer);
}

/** Settings as a config file that reads back the same, less its secrets. */
export const writeConfigFile = (document: SettingsDocument): string =>
  stringify(maskSecrets(document), (_key, value) =>
    typeof value === 'string' ? value.replace(VARIABLE, (whole) => `$${whole}`) : value,
  );
