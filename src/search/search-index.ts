import { Collection, type Field } from './collection.ts';
import { Ranker } from './ranker.ts';

export interface SearchIndex<T> {
  /** Quick, and may come between searches. Whoever loads many items should yield to the event loop now and then. */
  add(item: T, fields: readonly Field[]): void;
  /** The items that match any part of the query, best first. Scores compare only within one search. */
  search(query: string, limit: number): { item: T; score: number }[];
}

/** An index in memory. It keeps the items and the ids of their terms, and none of their text. */
export function createIndex<T>(): SearchIndex<T> {
  const items: T[] = [];
  const collection = new Collection();
  let ranker: Ranker | undefined;
  return {
    add(item, fields) {
      items.push(item);
      collection.add(fields);
      ranker = undefined;
    },
    search(query, limit) {
      ranker ??= new Ranker(collection);
      return ranker.rank(query, limit).map(({ entry, score }) => ({ item: items[entry] as T, score }));
    },
  };
}
