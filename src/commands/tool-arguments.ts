// A tool's arguments as a person gives them: typed on a line, or in a form.
import type { Field, FormValues } from '../channel/content.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { isObject, type Json, type JsonObject } from '../support/json.ts';
import { cut } from '../support/text.ts';
import type { Tool } from '../tools/tool.ts';
import { exact, numberIn } from './number.ts';
import { wordsOf } from './parse.ts';

const MAX_FIELDS = 20;

const propertiesOf = ({ offer: { inputSchema } }: Tool) =>
  isObject(inputSchema.properties) ? inputSchema.properties : {};

export const usageOf = (tool: Tool) =>
  `Usage: \`${['/errand run', tool.id, ...Object.keys(propertiesOf(tool)).map((name) => `${name}=…`)].join(' ')}\``;

/** Phones curl quotes. */
const readJson = (typed: string): Json =>
  JSON.parse(typed.includes('"') ? typed : typed.replace(/[“”„]/g, '"'), (_name, value) =>
    typeof value === 'number' ? exact(value) : value,
  );

export function parseJson(typed: string): JsonObject {
  let value: unknown;
  try {
    value = readJson(typed);
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`The arguments are not valid JSON: ${messageOf(error)}`);
  }
  if (!isObject(value)) throw new UserError('Write the arguments as a JSON object, in curly brackets.');
  return value;
}

export function parseArguments(typed: string, tool: Tool): JsonObject {
  if (typed.startsWith('{')) return parseJson(typed);
  const pairs = wordsOf(typed).map(({ name, value }) => {
    if (!name) throw new UserError(`Write "${value}" as name=value.\n${usageOf(tool)}`);
    return [name, value];
  });
  return typedValues(Object.fromEntries(pairs), tool);
}

export function typedValues(values: FormValues, tool: Tool): JsonObject {
  const properties = propertiesOf(tool);
  const typed = (name: string, text: string) => (takesText(properties[name]) ? text : parseValue(text));
  return Object.fromEntries(Object.entries(values).map(([name, text]) => [name, typed(name, String(text))]));
}

/** Where text will do, `1042` and `007` stay as they were typed. */
function takesText(schema: Json | undefined): boolean {
  if (!isObject(schema)) return false;
  const choices = [schema.anyOf, schema.oneOf].flat();
  return [schema.type].flat().includes('string') || choices.some(takesText);
}

function parseValue(text: string): Json {
  try {
    return numberIn(text) ?? readJson(text);
  } catch (error) {
    if (error instanceof UserError) throw error;
    return text;
  }
}

/** A field for each argument, the required ones first. */
export function fieldsFor(tool: Tool): Field[] {
  const required = [tool.offer.inputSchema.required].flat();
  const fields = Object.entries(propertiesOf(tool)).map(([name, schema]): Field => {
    const {
      type,
      description,
      enum: choices = type === 'boolean' ? [true, false] : undefined,
    } = isObject(schema) ? schema : {};
    const isNested = type === 'object' || type === 'array';
    const hint = cut([description, isNested && 'As JSON.'].filter(Boolean).join(' '), 100) || undefined;
    const field = { name, label: cut(name, 45), hint, optional: !required.includes(name) };
    if (!Array.isArray(choices)) return { ...field, type: isNested ? 'paragraph' : 'text' };
    return {
      ...field,
      type: 'choice',
      options: choices.map((choice) => ({ value: String(choice), label: String(choice) })),
    };
  });
  return fields.toSorted((a, b) => Number(a.optional) - Number(b.optional)).slice(0, MAX_FIELDS);
}
