import { isObject } from '../support/json.ts';
import { replaceKeys } from './address-keys.ts';
import type { SettingsDocument } from './schema.ts';

/** Stands for a secret in an export and in the record of changes. In a config file it means "keep what is stored". */
export const STORED = '(stored)';

/** Group 1 is the server or provider that the secret belongs to. An address counts, since it may hold a key. */
const SECRET_PATH =
  /^(servers\/[^/]+|bots\/[^/]+\/providers\/[^/]+)\/(?:url|apiKey|auth\/(?:token|value|clientSecret))$/;

const isAddress = (path: string[]) => path.at(-1) === 'url';

/** Where the address is that the secret at `path` was given for. */
export const addressPathOf = (path: string[]): string[] => path.join('/').replace(SECRET_PATH, '$1/url').split('/');

/** A copy of the settings at `path`, with each secret replaced, or left out where `replace` gives undefined. */
export function mapSecrets<Value>(
  value: Value,
  replace: (secret: string, path: string[]) => string | undefined,
  path: string[] = [],
): Value {
  if (typeof value === 'string' && SECRET_PATH.test(path.join('/'))) return replace(value, path) as Value;
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, mapSecrets(inner, replace, [...path, key])]);
  return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
}

export const maskAddress = (url: string): string => replaceKeys(url, () => STORED);

/** An export was applied where the key in this address's path is not stored. */
export const lacksKey = (url: string): boolean => url.includes(`/${STORED}`);

export const maskSecrets = <Value>(value: Value, path?: string[]): Value =>
  mapSecrets(value, (secret, at) => (isAddress(at) ? maskAddress(secret) : STORED), path);

/** Puts the secrets of `stored` where `masked` stands for them. Each stays only with the address that it was given for. */
export function unmaskSecrets(masked: SettingsDocument, stored: SettingsDocument): SettingsDocument {
  const storedAt = (path: string[]) => valueAt(stored, path) as string | undefined;
  const addressed = mapSecrets(masked, (text, path) => (isAddress(path) ? unmaskAddress(text, storedAt(path)) : text));
  return mapSecrets(addressed, (text, path) => {
    if (text !== STORED) return text;
    const address = addressPathOf(path);
    return valueAt(addressed, address) === storedAt(address) ? storedAt(path) : undefined;
  });
}

/** Without the stored address, a parameter is left out like any other secret. A path has to keep the gap. */
function unmaskAddress(masked: string, stored: string | undefined): string {
  if (stored && maskAddress(stored) === masked) return stored;
  if (!masked.includes(`=${STORED}`) || !URL.canParse(masked)) return masked;
  const url = new URL(masked);
  url.search = new URLSearchParams([...url.searchParams].filter(([, value]) => value !== STORED)).toString();
  return url.href;
}

export const valueAt = (document: unknown, path: readonly PropertyKey[]): unknown =>
  path.reduce((value, key) => (isObject(value) ? value[String(key)] : undefined), document);
