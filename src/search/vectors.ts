import { IntList } from './packed-lists.ts';
import { Tally } from './tally.ts';

type Vector = ArrayLike<number>;

/** A signed byte for each dimension. The scale is dropped, since only the direction counts. */
export function quantize(vector: number[]): Int8Array {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return Int8Array.from(vector, (value) => Math.round((127 * value) / largest));
}

/** A bit for each dimension, in whole 32-bit words. */
export function signsOf(vector: number[]): Buffer {
  const signs = Buffer.alloc(4 * Math.ceil(vector.length / 32));
  vector.forEach((value, at) => {
    if (value > 0) signs[at >> 3] = (signs[at >> 3] ?? 0) | (1 << (at & 7));
  });
  return signs;
}

export function cosine(one: Vector, other: Vector): number {
  let product = 0;
  let oneSquared = 0;
  let otherSquared = 0;
  for (let at = 0; at < one.length; at++) {
    const a = one[at] ?? 0;
    const b = other[at] ?? 0;
    product += a * b;
    oneSquared += a * a;
    otherSquared += b * b;
  }
  return product / Math.sqrt(oneSquared * otherSquared) || 0;
}

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** Shortlists vectors by their signs alone, which take a 32nd of the memory and are compared 32 at a time. */
export class SignIndex {
  readonly #ids = new IntList();
  readonly #words = new IntList();
  #width = 0;
  #agreement: Tally | undefined;

  /** One of another length than the first is left out, since it cannot be compared. */
  add(id: number, signs: Buffer): void {
    this.#width ||= signs.length / 4;
    if (signs.length !== 4 * this.#width) return;
    this.#ids.push(id);
    this.#agreement = undefined;
    for (let at = 0; at < signs.length; at += 4) this.#words.push(signs.readUInt32LE(at));
  }

  nearest(signs: Buffer, limit: number): number[] {
    const width = this.#width;
    if (signs.length !== 4 * width) return [];
    const wanted = Int32Array.from({ length: width }, (_, word) => signs.readInt32LE(4 * word));
    const words = new Int32Array(this.#words.values.buffer);
    this.#agreement ??= new Tally(this.#ids.length);
    const agreement = this.#agreement;
    agreement.clear();
    for (let entry = 0, at = 0; entry < this.#ids.length; entry++) {
      let differing = 0;
      for (let word = 0; word < width; word++)
        differing += countBits((words[at++] as number) ^ (wanted[word] as number));
      agreement.add(entry, 32 * width + 1 - differing);
    }
    return agreement.top(limit).map((entry) => this.#ids.at(entry));
  }
}
