import { Collection, type Field } from './collection.ts';
import { type Clue, Ranker, type Ranking } from './ranker.ts';

export interface SearchIndex<T> {
  /**
   * Quick, and may come between searches. Whoever loads many items should yield to the event loop now and then.
   * Returns what `remove` takes.
   */
  add(item: T, fields: readonly Field[]): number;
  remove(entry: number): void;
  /** The items that match any part of the query, best first. Scores compare only within one search. */
  search(query: string, limit: number): { item: T; score: number }[];
  /** The same order, without the items that only share a stray word with the query, or fall far behind the best. */
  findRelevant(query: string, limit: number): T[];
  /** What to look for in text that is not indexed yet, the most telling first. */
  cluesTo(query: string): Clue[];
}

/** An item is about a query if it holds this part of it, or, of a long one, this many rare words' worth. */
const ENOUGH = { share: 0.3, rareWords: 1.8 };
const MIN_PART_OF_BEST = 0.3;
const JUDGED = 10;

/** An index in memory. It keeps the items and the ids of their terms, and none of their text. */
export function createIndex<T>(): SearchIndex<T> {
  const items: T[] = [];
  const collection = new Collection();
  let ranker: Ranker | undefined;
  function rank(query: string, limit: number): Ranking {
    ranker ??= new Ranker(collection);
    return ranker.rank(query, limit);
  }
  return {
    add(item, fields) {
      collection.add(fields);
      ranker = undefined;
      return items.push(item) - 1;
    },
    remove: (entry) => collection.remove(entry),
    search: (query, limit) => rank(query, limit).hits.map(({ entry, score }) => ({ item: items[entry] as T, score })),
    cluesTo: (query) =>
      rank(query, 1)
        .clues()
        .sort((one, other) => other.weight - one.weight),
    findRelevant(query, limit) {
      const { hits, evidenceIn } = rank(query, Math.max(limit, JUDGED));
      const isAnswered = hits.slice(0, JUDGED).some(({ entry }) => {
        const { share, rareWords } = evidenceIn(entry);
        return share >= ENOUGH.share || rareWords >= ENOUGH.rareWords;
      });
      if (!isAnswered) return [];
      const floor = MIN_PART_OF_BEST * (hits[0]?.score ?? 0);
      return hits.slice(0, limit).flatMap(({ entry, score }) => (score >= floor ? [items[entry] as T] : []));
    },
  };
}
