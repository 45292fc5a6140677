import { closest, distance } from 'fastest-levenshtein';

/** At most `max` UTF-16 units, ending in `marker` if something was left out. */
export function cut(text: string, max: number, marker = '…'): string {
  if (text.length <= max) return text;
  return text.slice(0, Math.max(0, max - marker.length)).replace(/\p{Surrogate}$/u, '') + marker;
}

/** ` Did you mean "x"?` when one of `known` is a likely typo away from `typed`, and otherwise nothing. */
export function didYouMean(typed: string, known: string[]): string {
  if (known.length === 0) return '';
  const nearest = closest(typed, known);
  return distance(typed, nearest) <= Math.max(2, typed.length / 3) ? ` Did you mean "${nearest}"?` : '';
}

/** Replaces each `{{name}}` with its value, or with nothing. */
export const fillIn = (template: string, values: Record<string, unknown>): string =>
  template.replace(/\{\{\s*([\w-]+)\s*\}\}/g, (_, name) => (Object.hasOwn(values, name) ? String(values[name]) : ''));

export const formatCount = (count: number): string => count.toLocaleString('en-US');

export const counted = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
