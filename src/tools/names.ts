import { isObject, type Json } from '../support/json.ts';
import { digest } from './definition.ts';

/** Every provider takes a name of this length, for a tool or a parameter. */
const MAX_NAME_CHARS = 64;
const DIGEST_CHARS = 10;
const PARAMETER_NAME = /^[A-Za-z_]\w{0,63}$/;

/** As much of the name as fits, and a digest that keeps it apart from others. It never holds `__`. */
function respell(name: string): string {
  const readable = name.replace(/^[^A-Za-z]+/, '').slice(0, MAX_NAME_CHARS - DIGEST_CHARS - 1) || 'p';
  return `${readable}_${digest(name).slice(0, DIGEST_CHARS)}`.replace(/[\W_]+/g, '_');
}

/** `server__tool` where that is valid and can be read only one way. It depends on no other tool, so it is stable. */
export function offeredName(server: string, tool: string): string {
  const plain = `${server}__${tool}`;
  const fits = /^[\w-]+$/.test(tool) && plain.length <= MAX_NAME_CHARS && plain.indexOf('__') === server.length;
  return fits ? plain : respell(`${server}/${tool}`);
}

export const offeredParameter = (name: string): string => (PARAMETER_NAME.test(name) ? name : respell(name));

/** Gives respelt parameters their own names back. Keys that the offered schema does not declare are data, and stay. */
export function restoreNames(
  value: Json | undefined,
  offered: unknown[],
  originals: Map<string, string>,
): typeof value {
  const schemas = offered.flatMap((schema) => (isObject(schema) && schema.anyOf) || schema).filter(isObject);
  if (Array.isArray(value)) {
    const items = schemas.map((schema) => schema.items);
    return value.map((item) => restoreNames(item, items, originals) ?? null);
  }
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => {
      const declared = schemas.flatMap(({ properties }) => (isObject(properties) && properties[key]) || []);
      return [(declared.length > 0 && originals.get(key)) || key, restoreNames(inner, declared, originals)];
    }),
  );
}
