import type { Stemmer } from './language.ts';
import { IntList, PackedLists } from './packed-lists.ts';
import { Tally } from './tally.ts';
import { withoutAccents } from './terms.ts';

/** Ids of terms, each with how much an occurrence of it counts, from 0 to 1. */
export type Matches = Map<number, number>;

/** Numbers and identifiers match only as written, and so do the characters and pairs of Chinese, Japanese and Korean. */
const HAS_FORMS = /^[^\p{N}\-_.\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}]+$/u;
const MIN_LIKENESS = 0.5;
const MIN_SHARED_TRIGRAMS = 3;
const MAX_LOOKALIKES = 24;
const MAX_STEMMED = 100;

/** The start of a word is marked and its end is not, because most languages inflect at the end. */
function trigramsOf(word: string): Set<string> {
  const marked = ` ${word}`;
  return new Set(Array.from({ length: Math.max(1, word.length - 1) }, (_, start) => marked.slice(start, start + 3)));
}

/** Numbers the terms of a collection, and finds the ones that are related to a term of a query. */
export class Vocabulary {
  readonly #ids = new Map<string, number>();
  readonly #terms: string[] = [];
  readonly #folded: string[] = [];
  readonly #trigramIds = new Map<string, number>();
  readonly #termsWithTrigram = new PackedLists();
  readonly #trigramCounts = new IntList();
  #tallies: [Tally, Tally] | undefined;

  idOf(term: string): number | undefined {
    return this.#ids.get(term);
  }

  add(term: string): number {
    // A copy, since a slice of a passage would keep the whole passage in memory.
    return this.#ids.get(term) ?? this.#addNew(Buffer.from(term).toString());
  }

  /**
   * Three widening circles: the term as written; its forms, which share its stem or differ in accents; and its
   * lookalikes, which catch compounds, slips of the finger, and the forms of a language that has no stemmer.
   */
  circlesOf(term: string, stem: Stemmer): [exact: Matches, forms: Matches, lookalikes: Matches] {
    const id = this.idOf(term);
    const exact: Matches = new Map(id === undefined ? [] : [[id, 1]]);
    if (!HAS_FORMS.test(term)) return [exact, exact, exact];

    const folded = withoutAccents(term);
    const root = withoutAccents(stem(term));
    const { alike, withStem } = this.#candidates(folded, root);
    const isForm = (other: number) =>
      this.#folded[other] === folded || withoutAccents(stem(this.#terms[other] ?? '')) === root;
    const formIds = [...new Set([...exact.keys(), ...alike.keys(), ...withStem])].filter(isForm);
    const forms: Matches = new Map(formIds.map((other) => [other, 1]));
    return [exact, forms, new Map([...alike, ...forms])];
  }

  /** Stemming is slow, so it is spent only on the terms most like the word and the shortest that hold its stem. */
  #candidates(word: string, root: string): { alike: Matches; withStem: number[] } {
    this.#tallies ??= [new Tally(this.#terms.length), new Tally(this.#terms.length)];
    const [shared, ranked] = this.#tallies;
    const trigrams = trigramsOf(word);
    for (const trigram of trigrams) {
      const list = this.#trigramIds.get(trigram);
      if (list !== undefined) this.#termsWithTrigram.forEach(list, (id) => shared.add(id, 1));
    }

    for (const id of shared.ids) {
      const cosine = shared.of(id) / Math.sqrt(trigrams.size * this.#trigramCounts.at(id));
      if (cosine >= MIN_LIKENESS && (shared.of(id) >= MIN_SHARED_TRIGRAMS || cosine === 1)) ranked.add(id, cosine);
    }
    const alike = new Map(ranked.top(MAX_LOOKALIKES).map((id) => [id, ranked.of(id) ** 2]));
    ranked.clear();

    // A stemmer may rewrite the last letter, as in `policy` and `polici`.
    const core = root.length > 3 || !word.startsWith(root) ? root.slice(0, -1) : root;
    for (const id of shared.ids) {
      const isPossible = shared.of(id) >= core.length - 2 && this.#folded[id]?.includes(core);
      if (isPossible) ranked.add(id, shared.of(id) / this.#trigramCounts.at(id));
    }
    const withStem = ranked.top(MAX_STEMMED);
    ranked.clear();
    shared.clear();
    return { alike, withStem };
  }

  #addNew(term: string): number {
    const id = this.#terms.push(term) - 1;
    const folded = HAS_FORMS.test(term) ? withoutAccents(term) : '';
    const trigrams = folded ? trigramsOf(folded) : new Set<string>();
    this.#ids.set(term, id);
    this.#folded.push(folded);
    this.#trigramCounts.push(trigrams.size);
    for (const trigram of trigrams) {
      const list = this.#trigramIds.get(trigram) ?? this.#trigramIds.size;
      this.#trigramIds.set(trigram, list);
      this.#termsWithTrigram.append(list, id);
    }
    this.#tallies = undefined;
    return id;
  }
}
