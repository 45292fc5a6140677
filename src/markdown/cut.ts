import { type Block, type Span, textOf } from './blocks.ts';

const graphemes = new Intl.Segmenter(undefined, { granularity: 'grapheme' });

/** A block's text, and a way to make a block of any stretch of it. Stretches are asked for from front to back. */
export type Cuttable<B> = { text: string; slice(from: number, to: number): B };

/** Tables and rules have no text to cut. */
export function cuttable<B extends Block>(block: B): Cuttable<B> {
  if (block.type === 'code') {
    return { text: block.text, slice: (from, to) => ({ ...block, text: block.text.slice(from, to) }) };
  }
  if (block.type !== 'text' && block.type !== 'heading') return { text: '', slice: () => block };

  const { spans } = block;
  let first = 0;
  let firstStart = 0;
  function slice(from: number, to: number): B {
    const taken: Span[] = [];
    for (let index = first, start = firstStart, span = spans[index]; span && start < to; span = spans[++index]) {
      const end = start + span.text.length;
      if (end <= from) [first, firstStart] = [index + 1, end];
      else taken.push({ ...span, text: span.text.slice(Math.max(0, from - start), to - start) });
      start = end;
    }
    return { ...block, spans: taken, marker: from === 0 ? block.marker : '' };
  }
  return { text: textOf(spans), slice };
}

export type Cut = { end: number; next: number; at: 'line' | 'word' | 'grapheme' };

/** The best place to end a stretch of at most `length` that starts at `from`. A line break there is dropped. */
export function findCut(text: string, from: number, length: number): Cut {
  if (from + length >= text.length) return { end: text.length, next: text.length, at: 'line' };
  // Two units more show whether the character after the stretch belongs to its last grapheme.
  const ahead = text.slice(from, from + length + 2);
  const lineEnd = ahead.lastIndexOf('\n', length);
  if (lineEnd > 0) return { end: from + lineEnd, next: from + lineEnd + 1, at: 'line' };

  const wordEnd = ahead.lastIndexOf(' ', length - 1) + 1;
  const wanted = wordEnd > 1 ? wordEnd : length;
  // Only a grapheme longer than a whole message is cut, and then between code points.
  const end =
    graphemes.segment(ahead).containing(wanted)?.index || (isLowSurrogate(ahead[wanted]) ? wanted - 1 : wanted);
  return { end: from + end, next: from + end, at: wordEnd > 1 ? 'word' : 'grapheme' };
}

export const isLowSurrogate = (unit = ''): boolean => unit >= '\udc00' && unit <= '\udfff';
