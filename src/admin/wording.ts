/** A backtick in a name would end the span early. */
export const code = (text: string): string => `\`${text.replace(/[`\n]/g, "'")}\``;

export const codes = (items: string[]): string => items.map(code).join(', ');

/** A setting's value on one line. */
export function shown(value: unknown): string {
  if (Array.isArray(value))
    return value.every((item) => typeof item === 'string') ? codes(value) || 'none' : `${value.length}`;
  return typeof value === 'boolean' ? (value ? 'yes' : 'no') : String(value).replace(/\s+/g, ' ');
}
