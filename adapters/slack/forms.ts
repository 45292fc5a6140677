import type { types } from '@slack/bolt';
import { z } from 'zod';
import type { Field, Form, FormValues } from '../../src/channel/content.ts';
import { MAX_TEXT_CHARS, plainText } from './blocks.ts';

const TITLE_CHARS = 24;
const LABEL_CHARS = 2000;
const NAME_CHARS = 255;
const OPTION_LABEL_CHARS = 75;
const OPTION_VALUE_CHARS = 150;
const MAX_OPTIONS = 100;
/** A view has a hundred blocks, and the heading takes one. */
const MAX_FIELDS = 99;

export const canShow = ({ fields }: Form): boolean => fields.length <= MAX_FIELDS && fields.every(fits);

function fits(field: Field): boolean {
  if (!isWithin(field.name, NAME_CHARS)) return false;
  if (!('options' in field)) return (field.initial ?? '').length <= MAX_TEXT_CHARS;
  return (
    isWithin(field.options, MAX_OPTIONS) && field.options.every(({ value }) => isWithin(value, OPTION_VALUE_CHARS))
  );
}

const isWithin = ({ length }: { length: number }, max: number) => length > 0 && length <= max;

export function renderForm({ action, title, intro, submitLabel = 'Submit', fields }: Form): types.ModalView {
  const heading = [title.length > TITLE_CHARS && title, intro].filter(Boolean).join('\n');
  const inputs = fields.map(
    (field): types.InputBlock => ({
      type: 'input',
      block_id: field.name,
      label: plainText(field.label, LABEL_CHARS),
      hint: field.hint ? plainText(field.hint, LABEL_CHARS) : undefined,
      optional: field.optional,
      element: { ...renderInput(field), action_id: 'input' },
    }),
  );
  return {
    type: 'modal',
    callback_id: action,
    title: plainText(title, TITLE_CHARS),
    submit: plainText(submitLabel, TITLE_CHARS),
    blocks: heading ? [{ type: 'section', text: plainText(heading) }, ...inputs] : inputs,
  };
}

function renderInput(field: Field): types.InputBlockElement {
  if (!('options' in field)) {
    // Slack has no masked input, so a secret is typed in the clear, but it is never filled in.
    const initial_value = (field.type !== 'secret' && field.initial) || undefined;
    return { type: 'plain_text_input', multiline: field.type === 'paragraph', initial_value };
  }
  const options = field.options.map(({ value, label }) => ({ value, text: plainText(label, OPTION_LABEL_CHARS) }));
  const chosen = options.filter(({ value }) => field.initial?.includes(value));
  return field.type === 'choice'
    ? { type: 'static_select', options, initial_option: chosen[0] }
    : { type: 'multi_static_select', options, initial_options: chosen.length > 0 ? chosen : undefined };
}

const option = z.object({ value: z.string() });
const input = z.object({
  value: z.string().nullish(),
  selected_option: option.nullish(),
  selected_options: z.array(option).nullish(),
});

export const submittedValues = z.record(z.string(), z.object({ input })).transform(
  (blocks): FormValues =>
    Object.fromEntries(
      Object.entries(blocks).flatMap(([name, { input }]) => {
        const given = input.value ?? input.selected_option?.value ?? input.selected_options?.map(({ value }) => value);
        return given?.length ? [[name, given]] : [];
      }),
    ),
);
