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
