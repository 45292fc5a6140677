import { IntList } from './packed-lists.ts';

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The first look compares this many words of each vector, and keeps this part of a large index for the second. */
const GLANCE = { words: 16, share: 0.1, atLeast: 5000 };

/** The `count` entries with the smallest distances, in their old order. Distances are small, so they are counted, not sorted. */
function closest(entries: Uint32Array, distances: Uint16Array, count: number, largest: number): Uint32Array {
  if (entries.length <= count) return entries;
  const atDistance = new Uint32Array(largest + 1);
  for (let at = 0; at < entries.length; at++) (atDistance[distances[entries[at] as number] as number] as number)++;
  let edge = 0;
  let roomAtEdge = count;
  while ((atDistance[edge] as number) < roomAtEdge) roomAtEdge -= atDistance[edge++] as number;

  const kept = new Uint32Array(count);
  for (let at = 0, size = 0; size < count; at++) {
    const entry = entries[at] as number;
    const distance = distances[entry] as number;
    if (distance < edge || (distance === edge && roomAtEdge-- > 0)) kept[size++] = entry;
  }
  return kept;
}

/** Shortlists vectors by their signs alone, which take a 32nd of the memory and are compared 32 at a time. */
export class SignIndex {
  readonly #ids = new IntList();
  /** 0, 1, 2 and so on: every entry, as the first look's candidates. */
  readonly #entries = new IntList();
  readonly #words = new IntList();
  #width = 0;

  /** One of another length than the first is left out, since it cannot be compared. */
  add(id: number, signs: Buffer): void {
    this.#width ||= signs.length / 4;
    if (signs.length !== 4 * this.#width) return;
    this.#entries.push(this.#ids.length);
    this.#ids.push(id);
    for (let at = 0; at < signs.length; at += 4) this.#words.push(signs.readUInt32LE(at));
  }

  /** In no particular order. Only the vectors that begin most alike are compared to their end. */
  nearest(signs: Buffer, limit: number): number[] {
    const width = this.#width;
    const size = this.#ids.length;
    if (signs.length !== 4 * width) return [];
    const wanted = Int32Array.from({ length: width }, (_, word) => signs.readInt32LE(4 * word));
    const distances = new Uint16Array(size);
    const glanced = Math.min(width, GLANCE.words);

    const all = this.#entries.values.subarray(0, size);
    this.#compare(all, wanted, 0, glanced, distances);
    const likely = closest(all, distances, Math.max(GLANCE.atLeast, Math.ceil(GLANCE.share * size)), 32 * glanced);
    this.#compare(likely, wanted, glanced, width, distances);
    return Array.from(closest(likely, distances, limit, 32 * width), (entry) => this.#ids.at(entry));
  }

  /** Adds to each entry's distance the bits that differ in a range of its words. */
  #compare(entries: Uint32Array, wanted: Int32Array, from: number, to: number, distances: Uint16Array): void {
    const words = new Int32Array(this.#words.values.buffer);
    const width = this.#width;
    for (let at = 0; at < entries.length; at++) {
      const entry = entries[at] as number;
      let distance = distances[entry] as number;
      for (let word = from, stored = entry * width + from; word < to; word++, stored++) {
        distance += countBits((words[stored] as number) ^ (wanted[word] as number));
      }
      distances[entry] = distance;
    }
  }
}
