import { isObject } from '../support/json.ts';

/** Stands for a secret in an export and in the record of changes. In a config file it means "keep what is stored". */
export const STORED = '(stored)';

const SECRET_PATHS = [
  ['servers', '*', 'auth', 'token'],
  ['servers', '*', 'auth', 'value'],
  ['servers', '*', 'auth', 'clientSecret'],
];

const isSecret = (path: string[]) =>
  SECRET_PATHS.some(
    (secret) => secret.length === path.length && secret.every((key, depth) => key === '*' || key === path[depth]),
  );

/** A copy of the settings at `path`, with each secret replaced, or left out where `replace` gives undefined. */
export function mapSecrets<Value>(
  value: Value,
  replace: (secret: string, path: string[]) => string | undefined,
  path: string[] = [],
): Value {
  if (typeof value === 'string' && isSecret(path)) return replace(value, path) as Value;
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, mapSecrets(inner, replace, [...path, key])]);
  return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
}

export const maskSecrets = <Value>(value: Value, path?: string[]): Value => mapSecrets(value, () => STORED, path);

export const valueAt = (document: unknown, path: readonly PropertyKey[]): unknown =>
  path.reduce((value, key) => (isObject(value) ? value[String(key)] : undefined), document);
