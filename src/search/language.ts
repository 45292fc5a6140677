import { createRequire } from 'node:module';
import { termsOf } from './terms.ts';

export type Stemmer = (word: string) => string;

export interface Language {
  stopWords: Set<string>;
  stem: Stemmer;
}

/**
 * Each list of stop words, and the stemmer to go with it. Of languages that fit a query equally, the first wins.
 * Two are left out on purpose: the Bulgarian stemmer throws, and the Thai list holds words such as "send" and "day".
 */
const STEMMERS = {
  eng: 'english',
  ara: 'arabic',
  dan: 'danish',
  deu: 'german',
  ell: 'greek',
  fin: 'finnish',
  fra: 'french',
  gle: 'irish',
  hin: 'indian',
  hun: 'hungarian',
  hye: 'armenian',
  ind: 'indonesian',
  ita: 'italian',
  lit: 'lithuanian',
  nld: 'dutch',
  nob: 'norwegian',
  por: 'portuguese',
  ron: 'romanian',
  rus: 'russian',
  spa: 'spanish',
  swe: 'swedish',
  tur: 'turkish',
  ukr: 'ukrainian',
  // These have no stemmer. The English one leaves their own script alone, and serves the English words among it.
  ben: 'english',
  fas: 'english',
  heb: 'english',
  jpn: 'english',
  zho: 'english',
};

/** Stop words are about a third of any text, so a collection in one language counts as one such word in the query. */
const COLLECTION_WEIGHT = 4;

const require = createRequire(import.meta.url);
let languages: Language[] | undefined;

function load([code, stemmer]: [string, string]): Language {
  const stopWords: string[] = require('stopword')[code];
  let stem: Stemmer | undefined;
  return {
    stopWords: new Set(stopWords.map((word) => termsOf(word)).flatMap((terms) => (terms.length === 1 ? terms : []))),
    stem(word) {
      stem ??= require(`@orama/stemmers/${stemmer}`).stemmer as Stemmer;
      return stem(word);
    },
  };
}

/**
 * Tells a query's language by its stop words. A query is short, so the collection has a say too:
 * `shareOf` gives the part of all its text that a term makes up.
 */
export function createLanguageGuesser(shareOf: (term: string) => number): (terms: string[]) => Language {
  languages ??= Object.entries(STEMMERS).map(load);
  const candidates = languages.map((language) => ({
    language,
    share: [...language.stopWords].reduce((sum, word) => sum + shareOf(word), 0),
  }));
  return (terms) =>
    candidates
      .map(({ language, share }) => ({
        language,
        fit: terms.filter((term) => language.stopWords.has(term)).length + COLLECTION_WEIGHT * share,
      }))
      .reduce((best, next) => (next.fit > best.fit ? next : best)).language;
}
