import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { type Document, isCollection, isMap, isNode, isScalar, LineCounter, parseDocument, stringify } from 'yaml';
import { messageOf, UserError } from '../support/errors.ts';
import { isObject } from '../support/json.ts';
import type { SettingsDocument } from './schema.ts';
import { maskSecrets } from './secrets.ts';
import { checkShape, describeMistake, InvalidSettings, type Mistake } from './validate.ts';

export interface ConfigFile {
  path: string;
  document: SettingsDocument;
  /** Turns mistakes into an error that names their lines in this file. */
  blame(mistakes: Mistake[]): UserError;
}

/** A bot or a tool may be just a name. Any other setting with nothing after its colon counts as absent. */
const MAY_BE_BARE = /^bots\/[^/]+(\/tools\/.+)?$/;
/** `${NAME}`, or `$${NAME}` for the text itself. */
const VARIABLE = /\$(\$?)\{(\w+)\}/g;

export async function readConfigFile(name: string, env: NodeJS.ProcessEnv): Promise<ConfigFile> {
  const text = await readFile(name, 'utf8').catch((error) => {
    throw new UserError(
      `Cannot read ${name}: ${error.code === 'ENOENT' ? 'there is no such file' : messageOf(error)}.`,
    );
  });
  const lines = new LineCounter();
  const yaml = parseDocument(text, { lineCounter: lines, prettyErrors: false, merge: true });
  const refuse = (problems: [offset: number, problem: string][]) => {
    const located = problems.map(([offset, problem]) => `${name}, line ${lines.linePos(offset).line}: ${problem}`);
    return new UserError([...located, 'Nothing was applied.'].join('\n'));
  };
  const blame = (mistakes: Mistake[]) =>
    refuse(mistakes.map((mistake) => [offsetOf(yaml, mistake.path), describeMistake(mistake)]));

  const [syntax] = yaml.errors;
  if (syntax) throw refuse([[syntax.pos[0], `${syntax.message}. Check the indentation and quotes there.`]]);
  try {
    const unset: Mistake[] = [];
    const document = expand(yaml.toJS() ?? {}, [], env, unset);
    if (unset.length > 0) throw new InvalidSettings(unset);
    checkShape(document);
    return { path: resolve(name), document: document as SettingsDocument, blame };
  } catch (error) {
    throw blame(error instanceof InvalidSettings ? error.mistakes : [{ path: [], fix: messageOf(error) }]);
  }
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
