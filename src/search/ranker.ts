import type { Collection } from './collection.ts';
import { createLanguageGuesser } from './language.ts';
import { Tally } from './tally.ts';
import { partOfWord, termsOf } from './terms.ts';
import type { Matches } from './vocabulary.ts';

// BM25's usual constants.
const K1 = 1.2;
const B = 0.75;
/** What a match is worth in each circle: as written, as another form, as a lookalike. */
const CIRCLE_WEIGHTS = [0.2, 0.4, 0.4];
const STOP_WORD_WEIGHT = 0.2;
/** A stop word that more of the entries hold would cost the most to score, and change the least. */
const MAX_STOP_WORD_SPREAD = 0.2;
const NEARNESS_WEIGHT = 0.5;
const RERANKED = 50;
const IMAGINED_ENTRIES = 100;
const MAX_QUERY_CHARACTERS = 4000;
const MAX_QUERY_TERMS = 256;

/** A term of the query, as the second pass needs it. */
interface Keyword {
  term: string;
  forms: Matches;
  lookalikes: Matches;
  rarity: number;
  /** Its rarity, as if the collection were not small. In a handful of entries, every word would seem common. */
  weight: number;
}

/** Letters that a keyword's forms share, and what finding them is worth. */
export type Clue = { letters: string; weight: number };

export interface Ranking {
  clues(): Clue[];
  hits: { entry: number; score: number }[];
  /** How much of the query an entry holds: as a part of it, and as a number of words that are in no other entry. */
  evidenceIn(entry: number): { share: number; rareWords: number };
}

/** Ranks a collection as it is now: by BM25, and then the best again by how near their keywords stand. */
export class Ranker {
  readonly #collection: Collection;
  readonly #guessLanguage: ReturnType<typeof createLanguageGuesser>;
  /** For each entry, the count at which a term earns half of what it can. */
  readonly #halfway: Float32Array;
  readonly #counts: Tally;
  readonly #scores: Tally;

  constructor(collection: Collection) {
    this.#collection = collection;
    this.#guessLanguage = createLanguageGuesser((term) => collection.shareOf(term));
    this.#halfway = new Float32Array(collection.size).map(
      (_, entry) => K1 * (1 - B + B * collection.relativeLength(entry)),
    );
    this.#counts = new Tally(collection.size);
    this.#scores = new Tally(collection.size);
  }

  rank(query: string, limit: number): Ranking {
    const { vocabulary } = this.#collection;
    const all = termsOf(query.slice(0, MAX_QUERY_CHARACTERS));
    const terms = [...new Set(all)].slice(0, MAX_QUERY_TERMS);
    const { stopWords, stem } = this.#guessLanguage(terms);
    const hasKeywords = terms.some((term) => !stopWords.has(term));
    const isFiller = (term: string) => hasKeywords && stopWords.has(term);
    const importance = (term: string) => Math.sqrt(all.filter((other) => other === term).length);

    this.#scores.clear();
    const keywords = terms
      .filter((term) => !isFiller(term))
      .map((term) => this.#scoreKeyword(term, vocabulary.circlesOf(term, stem), importance(term)));
    for (const term of terms.filter(isFiller)) this.#scoreFiller(vocabulary.idOf(term));

    const keywordOf = new Map(keywords.flatMap((keyword) => [...keyword.forms.keys()].map((id) => [id, keyword])));
    for (const entry of this.#scores.top(RERANKED)) {
      this.#scores.add(entry, NEARNESS_WEIGHT * this.#nearness(entry, keywordOf));
    }
    return {
      hits: this.#scores.top(limit).map((entry) => ({ entry, score: this.#scores.of(entry) })),
      clues: () => keywords.map(({ term, weight }) => ({ letters: term.slice(0, stem(term).length), weight })),
      evidenceIn: (entry) => this.#evidence(entry, keywords),
    };
  }

  #evidence(entry: number, keywords: Keyword[]): ReturnType<Ranking['evidenceIn']> {
    const held = new Set(this.#collection.textOf(entry));
    let found = 0;
    let sought = 0;
    for (const { lookalikes, weight } of keywords) {
      sought += weight;
      found += weight * Math.max(0, ...[...lookalikes].map(([id, likeness]) => (held.has(id) ? likeness : 0)));
    }
    return { share: found / sought, rareWords: found / this.#weight(1) };
  }

  /** Each circle is scored as one term. It holds the circle before it, so only the new terms are counted. */
  #scoreKeyword(term: string, circles: [Matches, Matches, Matches], importance: number): Keyword {
    const keyword = { term, forms: circles[1], lookalikes: circles[2], rarity: 0, weight: 0 };
    this.#counts.clear();
    let weight = 0;
    for (const [position, circle] of circles.entries()) {
      for (const [id, likeness] of circle) if (!circles[position - 1]?.has(id)) this.#count(id, likeness);
      if (circle === keyword.forms) keyword.rarity = this.#rarity();
      if (circle === keyword.forms) keyword.weight = partOfWord(term) * this.#weight(this.#counts.ids.length);
      weight += CIRCLE_WEIGHTS[position] ?? 0;
      if (circles[position + 1]?.size === circle.size) continue;
      const worth = importance * weight * this.#rarity();
      for (const entry of this.#counts.ids)
        this.#scores.add(entry, worth * this.#saturate(entry, this.#counts.of(entry)));
      weight = 0;
    }
    return keyword;
  }

  /** A stop word helps to order the entries that a keyword found, and finds none itself. */
  #scoreFiller(id: number | undefined): void {
    if (id === undefined || this.#collection.spreadOf(id) > MAX_STOP_WORD_SPREAD) return;
    this.#counts.clear();
    this.#count(id, 1);
    const worth = STOP_WORD_WEIGHT * this.#rarity();
    for (const entry of this.#counts.ids) {
      if (this.#scores.of(entry) > 0) this.#scores.add(entry, worth * this.#saturate(entry, this.#counts.of(entry)));
    }
  }

  /** The term proximity of Büttcher, Clarke and Lushman (2006): neighbours lend each other their rarity. */
  #nearness(entry: number, keywordOf: Map<number, Keyword>): number {
    const lent = new Map<Keyword, number>();
    let previous: Keyword | undefined;
    let previousAt = 0;
    this.#collection.textOf(entry).forEach((id, position) => {
      const keyword = keywordOf.get(id);
      if (!keyword) return;
      if (previous && previous !== keyword) {
        const closeness = 1 / (position - previousAt) ** 2;
        lent.set(keyword, (lent.get(keyword) ?? 0) + previous.rarity * closeness);
        lent.set(previous, (lent.get(previous) ?? 0) + keyword.rarity * closeness);
      }
      previous = keyword;
      previousAt = position;
    });
    return [...lent].reduce(
      (sum, [{ rarity }, amount]) => sum + Math.min(1, rarity) * this.#saturate(entry, amount),
      0,
    );
  }

  #count(id: number, likeness: number): void {
    this.#collection.forEachHolder(id, (entry, count) => this.#counts.add(entry, count * likeness));
  }

  /** The inverse document frequency of what was just counted. */
  #rarity(): number {
    const holders = this.#counts.ids.length;
    return Math.log(1 + (this.#collection.remaining - holders + 0.5) / (holders + 0.5));
  }

  #weight(holders: number): number {
    return Math.log(1 + (this.#collection.remaining + IMAGINED_ENTRIES) / Math.max(1, holders));
  }

  #saturate(entry: number, count: number): number {
    return (count * (K1 + 1)) / (count + (this.#halfway[entry] ?? K1));
  }
}
