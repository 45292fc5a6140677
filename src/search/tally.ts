/** Sums of positive amounts for ids below a known size. Clearing costs only as much as was added. */
export class Tally {
  readonly #sums: Float32Array;
  readonly #ids: Uint32Array;
  #count = 0;

  constructor(size: number) {
    this.#sums = new Float32Array(size);
    this.#ids = new Uint32Array(size);
  }

  /** The ids that have a sum. */
  get ids(): Uint32Array {
    return this.#ids.subarray(0, this.#count);
  }

  of(id: number): number {
    return this.#sums[id] ?? 0;
  }

  add(id: number, amount: number): void {
    const sum = this.of(id);
    if (sum === 0) this.#ids[this.#count++] = id;
    this.#sums[id] = sum + amount;
  }

  clear(): void {
    for (let position = 0; position < this.#count; position++) this.#sums[this.#ids[position] ?? 0] = 0;
    this.#count = 0;
  }

  /** The ids with the largest sums, largest first. Of equals, the lower id comes first. */
  top(limit: number): number[] {
    const order = (a: number, b: number) => this.of(b) - this.of(a) || a - b;
    let best: number[] = [];
    let last: number | undefined;
    for (const id of this.ids) {
      if (last !== undefined && order(id, last) > 0) continue;
      if (best.push(id) < 2 * limit) continue;
      best = best.sort(order).slice(0, limit);
      last = best.at(-1);
    }
    return best.sort(order).slice(0, limit);
  }
}
