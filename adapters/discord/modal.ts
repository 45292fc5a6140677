import {
  type APIComponentInLabel,
  type APIModalInteractionResponseCallbackData,
  type APIModalSubmission,
  ComponentType,
  TextInputStyle,
} from 'discord.js';
import type { Field, Form, FormValues } from '../../src/channel/content.ts';
import { cut } from '../../src/support/text.ts';
import { escapeDiscordText } from './markdown.ts';

const MAX = { components: 5, options: 25, titleChars: 45, labelChars: 45, shortChars: 100, textChars: 4000 };

/** Ends the id of a field that gives a list: a submission does not tell one kind of select from the other. */
const LIST = '[]';

export const fitsModal = ({ intro, fields }: Form): boolean =>
  fields.length > 0 &&
  fields.length + (intro ? 1 : 0) <= MAX.components &&
  escapeDiscordText(intro ?? '').length <= MAX.textChars &&
  fields.every(fieldFits);

function fieldFits(field: Field): boolean {
  if (field.label.length > MAX.labelChars || idOf(field).length > MAX.shortChars) return false;
  if (!('options' in field)) return (field.initial ?? '').length <= MAX.textChars;
  const { options } = field;
  const valuesFit = options.every(({ value }) => value !== '' && value.length <= MAX.shortChars);
  return options.length > 0 && options.length <= MAX.options && valuesFit;
}

const idOf = (field: Field) => (field.type === 'choices' ? field.name + LIST : field.name);

export const renderModal = ({ action, title, intro, fields }: Form): APIModalInteractionResponseCallbackData => ({
  custom_id: action,
  title: cut(title, MAX.titleChars),
  components: [
    ...(intro ? [{ type: ComponentType.TextDisplay, content: escapeDiscordText(intro) } as const] : []),
    ...fields.map((field) => ({
      type: ComponentType.Label as const,
      label: field.label,
      description: field.hint ? cut(field.hint, MAX.shortChars) : undefined,
      component: renderInput(field),
    })),
  ],
});

function renderInput(field: Field): APIComponentInLabel {
  const base = { custom_id: idOf(field), required: !field.optional };
  if (!('options' in field)) {
    const style = field.type === 'paragraph' ? TextInputStyle.Paragraph : TextInputStyle.Short;
    return { ...base, type: ComponentType.TextInput, style, value: field.initial || undefined };
  }
  return {
    ...base,
    type: ComponentType.StringSelect,
    min_values: field.optional ? 0 : 1,
    max_values: field.type === 'choices' ? field.options.length : 1,
    options: field.options.map(({ value, label }) => ({
      value,
      label: cut(label, MAX.shortChars),
      default: field.initial?.includes(value),
    })),
  };
}

export function readModal({ components }: APIModalSubmission): FormValues {
  const inputs = components.flatMap((item) => (item.type === ComponentType.Label ? [item.component] : []));
  const entries = inputs.flatMap((input): [string, string | string[]][] => {
    const id = input.custom_id;
    if (input.type === ComponentType.TextInput) return input.value ? [[id, input.value]] : [];
    if (input.type !== ComponentType.StringSelect || !input.values[0]) return [];
    return [id.endsWith(LIST) ? [id.slice(0, -LIST.length), input.values] : [id, input.values[0]]];
  });
  return Object.fromEntries(entries);
}
