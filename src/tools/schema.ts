import { dereference, type Schema } from '@cfworker/json-schema';
import { isObject, type Json, type JsonObject } from '../support/json.ts';
import { offeredParameter } from './names.ts';

/** The part of JSON Schema that every provider takes. A node has a `type`, or an `anyOf` of nodes with none of their own. */
type Plain = {
  type?: string;
  description?: string;
  properties?: Record<string, Plain>;
  required?: string[];
  items?: Plain;
  enum?: string[];
  anyOf?: Plain[];
};

const MAX_NODES = 5000;
const MAX_DEPTH = 40;

const NUMBER_BOUNDS = ['minimum', 'maximum'];
/** Each type, with the numeric keywords that are passed on. */
const BOUNDS = new Map([
  ['string', ['minLength', 'maxLength']],
  ['number', NUMBER_BOUNDS],
  ['integer', NUMBER_BOUNDS],
  ['array', ['minItems', 'maxItems']],
  ['boolean', []],
  ['object', []],
  ['null', []],
]);
/** Some provider refuses or drops each of these, so the model reads them in the description. */
const SAID_IN_WORDS = ['format', 'pattern', 'default', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'];
const ANYTHING: Plain[] = [
  { type: 'string' },
  { type: 'number' },
  { type: 'boolean' },
  { type: 'object', properties: {} },
];

const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
const objectOf = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
const distinct = <T>(values: T[]): T[] => [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];
const typeOfValue = (value: Json) => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);

/** A schema that asks for both. Where they clash the second wins; the original schema has the last word anyway. */
function both(a: JsonObject, b: JsonObject): JsonObject {
  const merged = { ...a, ...b };
  if (isObject(a.properties) && isObject(b.properties)) {
    const properties = { ...a.properties, ...b.properties };
    for (const [name, first] of Object.entries(a.properties)) {
      if (first && first !== properties[name]) properties[name] = { allOf: [first, properties[name] ?? {}] };
    }
    merged.properties = properties;
  }
  if (a.required && b.required) merged.required = [...listOf(a.required), ...listOf(b.required)];
  return merged;
}

function either(choices: Plain[]): Plain {
  const anyOf = distinct(choices.flatMap((choice) => choice.anyOf ?? choice));
  return anyOf.length === 1 ? { ...anyOf[0] } : { anyOf };
}

/** One object with the parameters of all the choices. Only what every choice requires is required. */
function flatten(choices: Plain[]): Plain {
  const names = new Set(choices.flatMap(({ properties = {} }) => Object.keys(properties)));
  const variantsOf = (name: string) => distinct(choices.flatMap(({ properties }) => properties?.[name] ?? []));
  const properties = [...names].map((name) => {
    const variants = variantsOf(name);
    return [name, variants.length === 1 ? variants[0] : either(variants)];
  });
  const required = [...names].filter((name) => choices.every((choice) => choice.required?.includes(name)));
  return { type: 'object', properties: Object.fromEntries(properties), ...(required.length > 0 && { required }) };
}

function typesOf(schema: JsonObject, values: Json[]): string[] {
  const declared = [schema.type].flat().filter((type) => typeof type === 'string' && BOUNDS.has(type));
  if (declared.length > 0) return declared as string[];
  if (schema.properties) return ['object'];
  return schema.items || schema.prefixItems ? ['array'] : distinct(values.map(typeOfValue));
}

/**
 * Rewrites a tool's schema in the part of JSON Schema that every provider takes. The result may allow more than the
 * original, which is what arguments are checked against. Throws with the reason when it cannot be done.
 */
export function adaptSchema(original: JsonObject): { schema: JsonObject; originals: Map<string, string> } {
  const root = structuredClone(original);
  const targets = dereference(root as Schema);
  const originals = new Map<string, string>();
  let nodes = 0;

  /** Inlines `$ref` and `allOf`. `path` gains the targets that were entered, so that recursion is cut short. */
  function expand(node: Json | undefined, path: unknown[], depth: number): JsonObject {
    if (++nodes > MAX_NODES || depth > MAX_DEPTH) throw new Error('it is too large or too deeply nested');
    const { $ref, allOf, ...own } = objectOf(node);
    const parts = listOf(allOf).map((part) => {
      const branch = [...path];
      return { schema: expand(part, branch, depth + 1), branch };
    });
    path.push(...parts.flatMap(({ branch }) => branch.filter((target) => !path.includes(target))));
    const inherited = parts.map(({ schema }) => schema);
    if (typeof $ref === 'string') {
      const target = targets[(node as Schema).__absolute_ref__ ?? $ref] as Json | undefined;
      if (target === undefined) throw new Error(`it refers to ${$ref}, which is not part of it`);
      const recurs = path.includes(target);
      path.push(target);
      const outline = { type: objectOf(target).type ?? 'object', description: 'Nested, in the same form as above.' };
      inherited.unshift(recurs ? outline : expand(target, path, depth + 1));
    }
    return [...inherited, own].reduce(both);
  }

  function adapt(node: Json | undefined, above: unknown[], depth: number, base: JsonObject = {}): Plain {
    const path = [...above];
    const { anyOf, oneOf, description, ...schema } = both(base, expand(node, path, depth));
    const branches = listOf(anyOf ?? oneOf);
    const values = schema.const === undefined ? listOf(schema.enum) : [schema.const];
    // Gemini takes only an enum of strings, none of them empty.
    const words = values.filter((value) => value !== null);
    const isEnum = words.length > 0 && words.every((value) => typeof value === 'string' && value !== '');
    const inner = (child: Json | undefined) => adapt(child, path, depth + 1);

    const shared = Object.fromEntries(Object.entries(schema).filter(([key]) => !SAID_IN_WORDS.includes(key)));
    const choices =
      branches.length > 0
        ? branches.map((branch) => adapt(branch, path, depth + 1, shared))
        : typesOf(schema, values).map((type) => ({
            ...shape(type, schema, inner),
            ...(type === 'string' && isEnum && { enum: distinct(words as string[]) }),
          }));
    const plain = either(choices.length > 0 ? choices : ANYTHING);

    const notes = SAID_IN_WORDS.filter((key) => schema[key] != null).map((key) => [key, schema[key]]);
    if (values.length > 0 && !isEnum) notes.push(['one of', values]);
    const remarks = notes.map(([key, value]) => `(${key}: ${JSON.stringify(value)})`);
    const text = [description ?? plain.description, ...remarks].filter((part) => typeof part === 'string').join(' ');
    return text ? { ...plain, description: text } : plain;
  }

  function shape(type: string, schema: JsonObject, inner: (child: Json | undefined) => Plain): Plain {
    const bounds = BOUNDS.get(type)?.filter((key) => typeof schema[key] === 'number') ?? [];
    const plain: Plain = { type, ...Object.fromEntries(bounds.map((key) => [key, schema[key]])) };
    if (type === 'array') {
      const items = [schema.prefixItems, schema.items].flat().filter(isObject);
      plain.items = items.length > 1 ? either(items.map(inner)) : inner(items[0]);
    }
    if (type === 'object') {
      const declared = Object.entries(objectOf(schema.properties)).filter(([, child]) => child !== false);
      const properties = new Map(declared);
      const required = distinct(listOf(schema.required).filter((name) => typeof name === 'string'));
      // Providers refuse a required name that is not declared.
      for (const name of required) if (!properties.has(name)) properties.set(name, {});
      plain.properties = Object.fromEntries([...properties].map(([name, child]) => [offer(name), inner(child)]));
      if (required.length > 0) plain.required = required.map(offer);
    }
    return plain;
  }

  function offer(name: string): string {
    const offered = offeredParameter(name);
    if (offered !== name) originals.set(offered, name);
    return offered;
  }

  const adapted = adapt(root, [root], 0);
  const objects = (adapted.anyOf ?? [adapted]).filter(({ type }) => type === 'object');
  if (objects.length === 0) throw new Error('it does not describe an object');
  return { schema: flatten(objects), originals };
}
