import { IntList, PackedLists } from './packed-lists.ts';
import { Vocabulary } from './vocabulary.ts';

export interface Field {
  /** From `termsOf`, now or earlier. */
  terms: readonly string[];
  /** How many occurrences each of its terms counts as: a whole number, 1 unless given. */
  weight?: number;
}

/** A posting packs an entry's number above the count of a term in it, which leaves room for 16 million entries. */
const COUNT_BITS = 8;
const MAX_COUNT = 2 ** COUNT_BITS - 1;

/** Which terms each entry holds, and which entries hold each term. Entries are numbered as they are added. */
export class Collection {
  readonly vocabulary = new Vocabulary();
  readonly #postings = new PackedLists();
  /** The terms of all entries, in order. */
  readonly #text = new IntList();
  readonly #textEnds = new IntList();
  readonly #lengths = new IntList();
  readonly #occurrences = new IntList();
  /** For each term, its count in the entry that is being added. */
  readonly #counts = new IntList();
  /** 1 for each entry that was removed. */
  readonly #removed = new IntList();
  #removedCount = 0;
  #totalLength = 0;

  /** Removed entries included. */
  get size(): number {
    return this.#lengths.length;
  }

  get remaining(): number {
    return this.size - this.#removedCount;
  }

  add(fields: readonly Field[]): void {
    const entry = this.size;
    const distinct: number[] = [];
    let length = 0;
    for (const { terms, weight = 1 } of fields) {
      length += terms.length * weight;
      for (const term of terms) {
        const id = this.vocabulary.add(term);
        if (id === this.#counts.length) {
          this.#counts.push(0);
          this.#occurrences.push(0);
        }
        if (this.#counts.at(id) === 0) distinct.push(id);
        this.#counts.values[id] = this.#counts.at(id) + weight;
        this.#text.push(id);
      }
    }
    for (const id of distinct) {
      this.#postings.append(id, (entry << COUNT_BITS) | Math.min(this.#counts.at(id), MAX_COUNT));
      this.#occurrences.values[id] = this.#occurrences.at(id) + this.#counts.at(id);
      this.#counts.values[id] = 0;
    }
    this.#textEnds.push(this.#text.length);
    this.#lengths.push(length);
    this.#removed.push(0);
    this.#totalLength += length;
  }

  /** The entry is no longer found. It keeps its memory, and its part in the averages. */
  remove(entry: number): void {
    this.#removed.values[entry] = 1;
    this.#removedCount++;
  }

  forEachHolder(term: number, visit: (entry: number, count: number) => void): void {
    const removed = this.#removed.values;
    this.#postings.forEach(term, (posting) => {
      if (removed[posting >>> COUNT_BITS] === 0) visit(posting >>> COUNT_BITS, posting & MAX_COUNT);
    });
  }

  /** The part of all entries that hold this term. */
  spreadOf(term: number): number {
    return this.#postings.size(term) / this.size;
  }

  textOf(entry: number): Uint32Array {
    return this.#text.values.subarray(entry > 0 ? this.#textEnds.at(entry - 1) : 0, this.#textEnds.at(entry));
  }

  /** An entry's length, where the average is 1. */
  relativeLength(entry: number): number {
    return (this.#lengths.at(entry) * this.size) / this.#totalLength;
  }

  /** The part of all the text that this term makes up. */
  shareOf(term: string): number {
    const id = this.vocabulary.idOf(term);
    return id === undefined ? 0 : this.#occurrences.at(id) / this.#totalLength;
  }
}
