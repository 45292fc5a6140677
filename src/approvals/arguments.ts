import type { CardSection } from '../channel/content.ts';
import type { Json, JsonObject } from '../support/json.ts';
import { cut } from '../support/text.ts';

type Field = NonNullable<CardSection['fields']>[number];

/** Characters that hide or reorder text. Line breaks and tabs show as themselves, and emoji and Persian need their joiners. */
const INVISIBLE =
  /(?![\n\t]|(?<=\p{Extended_Pictographic}[\ufe0f\p{EMod}]?)[\u200d\ufe0f]|\ufe0f\u20e3|(?<=\p{sc=Arabic})\u200c\p{sc=Arabic})[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu;
const CUT_MARK = '… (cut)';
const MAX_LABEL = 60;

export const reveal = (text: string): string =>
  text.replace(INVISIBLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

function readable(value: Json | undefined): string {
  const isPlainText = typeof value === 'string' && value !== '' && value === value.trim();
  return reveal(isPlainText ? value : JSON.stringify(value));
}

export const fieldsOf = (args: JsonObject): Field[] =>
  Object.entries(args).map(([name, value]) => ({ label: readable(name), value: readable(value) }));

export const sizeOf = (fields: Field[]): number =>
  fields.reduce((size, { label, value }) => size + label.length + value.length, 0);

/** Fits arguments into a card. Short values stay whole, so that one long text cannot push an amount out of sight. */
export function fitFields(all: Field[], maxFields: number, maxCharacters: number): { fields: Field[]; whole: boolean } {
  const fields = (all.length > maxFields ? gather(all, maxFields) : all).map(({ label, value }) => ({
    label: cut(label, MAX_LABEL),
    value,
  }));
  let whole = all.every(({ label }) => label.length <= MAX_LABEL);
  let room = maxCharacters - fields.reduce((size, { label }) => size + label.length, 0);

  for (const [index, field] of fields.toSorted((a, b) => a.value.length - b.value.length).entries()) {
    const share = Math.floor(room / (fields.length - index));
    whole &&= field.value.length <= share;
    field.value = cut(field.value, share, CUT_MARK);
    room -= field.value.length;
  }
  return { fields, whole };
}

function gather(all: Field[], count: number): Field[] {
  const rest = all.slice(count - 1).toSorted((a, b) => a.value.length - b.value.length);
  const value = rest.map((field) => `${field.label}: ${field.value}`).join('\n');
  return [...all.slice(0, count - 1), { label: `${rest.length} more`, value }];
}
