/** Scripts without spaces between words, or with particles joined on. Pairs of characters index them best. */
const PAIRED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー`;
/** Alphabets without spaces between words, which need a dictionary. */
const SEGMENTED = String.raw`\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const WORD = String.raw`[[\p{L}\p{N}\p{M}]--[${PAIRED}${SEGMENTED}]]{1,64}`;

// Runs are bounded so that no term is huge, and because the segmenter is quadratic in the length of its input.
const RUN = new RegExp(`([${PAIRED}]{1,500})|([${SEGMENTED}]{1,500})|${WORD}(?:[\\-_.]{1,2}${WORD}){0,7}`, 'gv');
const PART_BOUNDARY =
  /[-_.]+|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{2})(?=\d)|(?<=\d)(?=\p{L}{2})/u;
const PLAIN_WORD = /^[A-Za-z][a-z]*$/;
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\u0640]/gu;
const ACCENTS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670]/g;
const UNDECOMPOSED: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' };
const UNDECOMPOSED_LETTER = new RegExp(`[${Object.keys(UNDECOMPOSED).join('')}]`, 'g');

const segmenter = new Intl.Segmenter('th', { granularity: 'word' });

/**
 * The terms of a text, in order, with case and width folded. An identifier gives itself and then its parts.
 * No term holds a space, so they can be stored joined by spaces. Word forms are left to the time of the search.
 */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const [run, paired, segmented] of normalize(text).matchAll(RUN)) {
    if (paired) terms.push(...charactersAndPairs(paired));
    else if (segmented) terms.push(...words(segmented));
    else if (PLAIN_WORD.test(run)) terms.push(run.toLowerCase());
    else terms.push(...wholeAndParts(run));
  }
  return terms;
}

const STARTS_PAIRED = new RegExp(`^[${PAIRED}]`, 'u');

/** How much of a word a term is. A character is about half of one, and many pairs straddle two. */
export const partOfWord = (term: string): number => (STARTS_PAIRED.test(term) ? (term.length > 1 ? 0.2 : 0.5) : 1);

export const withoutAccents = (term: string): string =>
  term
    .normalize('NFD')
    .replace(ACCENTS, '')
    .replace(UNDECOMPOSED_LETTER, (letter) => UNDECOMPOSED[letter] ?? letter);

const normalize = (text: string) =>
  text
    .normalize('NFKC')
    .replace(INVISIBLE, '')
    .replace(/[\u2010-\u2012\u2212]/g, '-')
    .replaceAll('İ', 'I')
    // NFKC splits a Thai and a Lao vowel that the segmenter's dictionaries hold whole.
    .replaceAll('\u0e4d\u0e32', '\u0e33')
    .replaceAll('\u0ecd\u0eb2', '\u0eb3');

const charactersAndPairs = (run: string) =>
  [...run].flatMap((character, position, all) =>
    position > 0 ? [all[position - 1] + character, character] : character,
  );

const words = (run: string) =>
  [...segmenter.segment(run)].filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment);

function wholeAndParts(run: string): string[] {
  const parts = run.split(PART_BOUNDARY);
  return (parts.length > 1 ? [run, ...parts] : parts).map((term) => term.toLowerCase());
}
