import type { Field, Form, FormValues } from '../../src/channel/content.ts';
import type { Input } from './input.ts';
import { escapeTerminalText } from './markdown.ts';

/** Asks for each field in turn. Undefined if the input ends first. */
export async function fillIn(input: Input, { title, intro, fields }: Form): Promise<FormValues | undefined> {
  input.print(escapeTerminalText([title, intro].filter(Boolean).join('\n')));
  const values: FormValues = {};
  for (const field of fields) {
    const options = 'options' in field ? field.options.map(({ label }, index) => `  ${index + 1}. ${label}`) : [];
    const help = [field.hint, ...options, field.type === 'choices' && 'Separate several numbers with commas.'];
    if (help.some(Boolean)) input.print(escapeTerminalText(help.filter(Boolean).join('\n')));

    for (;;) {
      const prompt = escapeTerminalText(`${field.label}${field.optional ? ' (optional)' : ''}: `);
      const line = (await input.ask(prompt, { hidden: field.type === 'secret' }))?.trim();
      if (line === undefined) return undefined;
      const value = readField(field, line);
      if (value?.length) values[field.name] = value;
      if (value?.length || (field.optional && !line)) break;
    }
  }
  return values;
}

function readField(field: Field, line: string): string | string[] | undefined {
  if (!('options' in field)) return line || field.initial;
  const find = (typed: string) =>
    field.options.find(({ value }) => value === typed) ?? field.options[Number(typed) - 1];
  const chosen = line ? line.split(/\s*,\s*/).map((typed) => find(typed)?.value) : (field.initial ?? []);
  if (!chosen.every((value) => value !== undefined)) return undefined;
  return field.type === 'choice' ? chosen[0] : chosen;
}
