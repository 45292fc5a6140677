import { hasWords, type Section } from '../documents/document.ts';
import type { Field } from '../search/collection.ts';
import { termsOf } from '../search/terms.ts';

/** In UTF-8, which makes a passage about as many tokens in any script. */
export const MAX_PASSAGE_BYTES = 2000;
const TITLE_WEIGHT = 2;

const sentences = new Intl.Segmenter('en', { granularity: 'sentence' });
const words = new Intl.Segmenter('en', { granularity: 'word' });
const encoder = new TextEncoder();

const afterLast = (pattern: RegExp) => (text: string) => pattern.exec(text)?.[0].length ?? 0;
const startOfLast = (segmenter: Intl.Segmenter) => (text: string) =>
  segmenter.segment(text.replaceAll('\n', ' ')).containing(text.length - 1)?.index ?? 0;

/** Each finds the last place of its kind to cut a text. The best kind comes first. */
const BREAKS = [
  afterLast(/^.*\n\n/s),
  // Before an item of a list or a row of a table. Other lines may be wrapped in mid-sentence.
  afterLast(/^.*\n(?= *(?:[-*+•]|\d+[.)]) |[^\n]*\|)/s),
  startOfLast(sentences),
  afterLast(/^.*\n/s),
  afterLast(/^.*\s/s),
  startOfLast(words),
];

/** Cuts each section into passages of about equal length, word for word. None spans two headings or two pages. */
export function* passagesOf(sections: Section[]): Generator<Section> {
  for (const section of sections) {
    for (let rest = section.text; rest; ) {
      const end = endOfFirst(rest);
      const text = rest.slice(0, end).replace(/^\n+/, '').trimEnd();
      if (hasWords(text)) yield { ...section, text };
      rest = rest.slice(end);
    }
  }
}

const room = new Uint8Array(MAX_PASSAGE_BYTES);

function endOfFirst(text: string): number {
  const fits = encoder.encodeInto(text.slice(0, MAX_PASSAGE_BYTES + 1), room).read;
  if (fits === text.length) return fits;
  // Stopping short near the end keeps the last passage from being a scrap.
  const window = text.slice(0, Math.min(fits, Math.ceil(text.length * 0.7))).replace(/\p{Surrogate}$/u, '');
  for (const findBreak of BREAKS) {
    const end = findBreak(window);
    if (end >= window.length / 3) return end;
  }
  return window.length;
}

/** What a passage is found by. */
export const fieldsOf = (title: string, heading: string | null | undefined, terms: string[]): Field[] => [
  { terms: termsOf(title), weight: TITLE_WEIGHT },
  { terms: termsOf(heading ?? '') },
  { terms },
];
