// A server's requested schema as a neutral form, and that form's values as the content that the server asked for.
import type { Field, FormValues } from '../channel/content.ts';
import { UserError } from '../support/errors.ts';
import type { Json, JsonObject } from '../support/json.ts';
import { cut } from '../support/text.ts';
import type { FormQuestion, Property } from '../tools/question.ts';
import { createValidate } from '../tools/validate.ts';

type Choice = { value: Json; label: string };

/** With the question, these fit in one Telegram message. */
const MAX_CHARS = { label: 200, hint: 700, initial: 2000 };

const YES_OR_NO: Choice[] = [
  { value: true, label: 'Yes' },
  { value: false, label: 'No' },
];

function choicesOf(property: Property): Choice[] | undefined {
  if (property.type === 'boolean') return YES_OR_NO;
  const { enum: values, enumNames, oneOf, anyOf } = property.items ?? property;
  const titled = (oneOf ?? anyOf)?.map((choice) => ({ value: choice.const, label: choice.title || choice.const }));
  return titled ?? values?.map((value, index) => ({ value, label: enumNames?.[index] || value }));
}

/** Platforms refuse a blank one. */
const labelOf = (text: string) => cut(text.trim(), MAX_CHARS.label) || '(empty)';

/** Fields and options go by their position, since a platform limits how long a name or a value may be. */
const entriesOf = ({ requestedSchema }: FormQuestion) =>
  Object.entries(requestedSchema.properties).map(([key, property], index) => ({
    key,
    property,
    name: `field${index}`,
    label: labelOf(property.title?.trim() || key),
    choices: choicesOf(property),
  }));

/** `typed` is what the person entered before, if that was refused. */
export function fieldsOf(question: FormQuestion, typed: FormValues = {}): Field[] {
  return entriesOf(question).map(({ key, property, name, label, choices }) => {
    const optional = property.default !== undefined || !question.requestedSchema.required.includes(key);
    const field = { name, label, hint: property.description && cut(property.description, MAX_CHARS.hint), optional };
    if (!choices) {
      const initial = (typed[name] ?? property.default)?.toString();
      return { ...field, type: 'text', initial: initial && initial.length <= MAX_CHARS.initial ? initial : undefined };
    }

    const options = choices.map(({ label }, index) => ({ value: String(index), label: labelOf(label) }));
    const defaults = choices.flatMap(({ value }, index) =>
      [property.default].flat().includes(value as never) ? String(index) : [],
    );
    const initial = typed[name] ? [typed[name]].flat() : defaults;
    return { ...field, type: property.type === 'array' ? 'choices' : 'choice', options, initial };
  });
}

function readValue({ type }: Property, choices: Choice[] | undefined, typed: string | string[]): Json {
  const read = (text: string): Json => {
    if (choices) return choices[Number(text)]?.value ?? null;
    const isNumber = (type === 'number' || type === 'integer') && text.trim() !== '' && Number.isFinite(Number(text));
    return isNumber ? Number(text) : text;
  };
  return type === 'array' ? [typed].flat().map(read) : read(String(typed));
}

/** A field left empty takes its default. Throws a `UserError` that names each field that does not fit. */
export function contentOf(question: FormQuestion, values: FormValues): JsonObject {
  const content: [string, Json][] = [];
  const problems: string[] = [];
  for (const { key, property, name, label, choices } of entriesOf(question)) {
    const typed = values[name];
    const value = typed === undefined ? property.default : readValue(property, choices, typed);
    if (value === undefined) {
      if (question.requestedSchema.required.includes(key)) problems.push(`${label}: Fill this in.`);
      continue;
    }
    const problem = createValidate({ properties: { value: property as JsonObject } })({ value });
    if (problem)
      problems.push(
        `${label}: ${problem
          .split('\n')
          .at(-1)
          ?.replace(/^#\S*: /, '')}`,
      );
    content.push([key, value]);
  }
  if (problems.length > 0)
    throw new UserError(`${problems.join('\n')}\nNothing was sent. Mend that, and answer again.`);
  return Object.fromEntries(content);
}
