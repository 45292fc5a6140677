// Telegram has no dialogs, but it can ask one question and open the reply box for the answer.
import type { ForceReply } from 'grammy/types';
import type { Form, FormValues } from '../../src/channel/content.ts';
import { cut } from '../../src/support/text.ts';
import { renderCard } from './card.ts';
import type { Outgoing } from './text.ts';

const MAX_PLACEHOLDER_CHARS = 64;
const LEAVE_EMPTY = '-';

/** What it takes to submit the answer to a form. */
export type OpenForm = { action: string; field: string; optional: boolean };

/** Never a secret, which would stay in the chat's history. */
export const canShow = ({ fields }: Form): boolean =>
  fields.length === 1 && fields.every(({ type }) => type === 'text' || type === 'paragraph');

export function renderForm({ action, title, intro, fields: [field] }: Form): Outgoing & { form: OpenForm } {
  if (!field) throw new Error('A form needs a field');
  const { name, label, hint, initial, optional = false } = field;
  const { text } = renderCard({
    summary: title,
    sections: [
      {
        title,
        text: [intro, label, hint].filter(Boolean).join('\n'),
        fields: typeof initial === 'string' && initial ? [{ label: 'Now', value: initial }] : [],
        note: optional ? `Reply to this message, with ${LEAVE_EMPTY} to leave it empty.` : 'Reply to this message.',
      },
    ],
  });
  const markup: ForceReply = { force_reply: true, input_field_placeholder: cut(label, MAX_PLACEHOLDER_CHARS) };
  return { text, markup, form: { action, field: name, optional } };
}

export function toFormValues({ field, optional }: OpenForm, typed: string): FormValues {
  const value = typed.trim();
  return !value || (optional && value === LEAVE_EMPTY) ? {} : { [field]: value };
}
