const BLOCK = 8;

/** A list of unsigned 32-bit integers that grows at its end. */
export class IntList {
  values = new Uint32Array(256);
  length = 0;

  at(position: number): number {
    return this.values[position] ?? 0;
  }

  /** Makes room for this many zeros, and says where they start. */
  extend(count: number): number {
    const start = this.length;
    this.length += count;
    if (this.length > this.values.length) {
      const larger = new Uint32Array(Math.ceil(this.length * 1.5));
      larger.set(this.values);
      this.values = larger;
    }
    return start;
  }

  push(value: number): void {
    const position = this.extend(1);
    this.values[position] = value;
  }
}

/**
 * Many growing lists of integers in one typed array, since an array for each of a million terms would outweigh
 * its content. A list is a chain of blocks, and a block's first slot points to the block before it.
 */
export class PackedLists {
  readonly #blocks = new IntList();
  /** For each list, the slot after its last value, or 0 while it is empty. */
  readonly #ends = new IntList();
  readonly #sizes = new IntList();

  size(list: number): number {
    return this.#sizes.at(list);
  }

  append(list: number, value: number): void {
    while (list >= this.#ends.length) {
      this.#ends.push(0);
      this.#sizes.push(0);
    }
    let end = this.#ends.at(list);
    if (end % BLOCK === 0) {
      const block = this.#blocks.extend(BLOCK);
      this.#blocks.values[block] = end;
      end = block + 1;
    }
    this.#blocks.values[end] = value;
    this.#ends.values[list] = end + 1;
    this.#sizes.values[list] = this.size(list) + 1;
  }

  /** Visits the newest value first. */
  forEach(list: number, visit: (value: number) => void): void {
    const { values } = this.#blocks;
    for (let end = this.#ends.at(list); end > 0; ) {
      const block = (end - 1) & -BLOCK;
      for (let slot = end - 1; slot > block; slot--) visit(values[slot] ?? 0);
      end = values[block] ?? 0;
    }
  }
}
