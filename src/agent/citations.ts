import { type Turn, wordsOf } from '../conversation/turn.ts';
import { originOf, type Passage } from '../knowledge/knowledge.ts';
import { escapeMarkdown } from '../markdown/escape.ts';

/** `[2]` or `[1, 3]`, but not a link's text or an index in code. */
const CITATION = /(?<![\w\\])\[(\d+(?:\s*,\s*\d+)*)\](?!\()/g;
const UNCITED = 3;

/** Passages as the model reads them, under the numbers that it cites. */
export const numbered = (all: Passage[], shown: Passage[] = all): string =>
  shown.map((passage) => `[${all.indexOf(passage) + 1}] ${originOf(passage)}\n${passage.text}`).join('\n\n');

function cited({ context, steps }: Pick<Turn, 'context' | 'steps'>): Passage[] {
  const numbers = [...wordsOf(steps).matchAll(CITATION)].flatMap(([, list = '']) => list.split(',').map(Number));
  return (context?.passages ?? []).filter((_passage, index) => numbers.includes(index + 1));
}

/** The passages that the answer cites. If it cites none, the best of those that it was given. */
export function citedPassages(turn: Pick<Turn, 'context' | 'steps'>): Passage[] {
  const passages = cited(turn);
  return passages.length > 0 ? passages : (turn.context?.passages ?? []).slice(0, UNCITED);
}

function linkTo(passage: Passage): string {
  const label = escapeMarkdown(originOf(passage));
  return passage.url ? `[${label}](<${passage.url.replace(/[<>\s]/g, encodeURIComponent)}>)` : label;
}

const lineOf = (turn: Turn, passage: Passage) =>
  `\\[${(turn.context?.passages?.indexOf(passage) ?? 0) + 1}\\] ${linkTo(passage)}`;

/** The list under an answer. It comes from the record, so a model cannot invent a source. */
export function sourcesOf(turn: Turn): string | undefined {
  if (!turn.context?.passages?.length) return undefined;
  const cites = cited(turn).length > 0;
  // An uncited answer that used tools most likely came from those.
  if (!cites && turn.calls.some(({ tool }) => tool !== 'errand/search_knowledge')) return undefined;
  return [cites ? 'Sources:' : 'Consulted:', ...citedPassages(turn).map((passage) => lineOf(turn, passage))].join('\n');
}

/** What a bot with no model can still offer. */
export function passagesAsAnswer({ context }: Turn): string | undefined {
  const quoted = (context?.passages ?? [])
    .slice(0, UNCITED)
    .map((passage) => `**${linkTo(passage)}**\n${escapeMarkdown(passage.text).replace(/^/gm, '> ')}`);
  if (quoted.length === 0) return undefined;
  return ['I have no model, so I cannot write an answer. These passages match best, word for word:', ...quoted].join(
    '\n\n',
  );
}
