import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { SignIndex } from '../../src/search/sign-index.ts';

const BYTES = 1536 / 8;
const noise = (seed, outputLength) => createHash('shake128', { outputLength }).update(seed).digest();

function indexOf(vectors) {
  const index = new SignIndex();
  for (const [id, signs] of vectors.entries()) index.add(id, signs);
  return index;
}

test('among 12,000 strangers, the vectors that differ in three signs of eight are the nearest', () => {
  const wanted = noise('wanted', BYTES);
  const crowd = noise('crowd', 12_000 * BYTES);
  const vectors = Array.from({ length: 12_000 }, (_, id) => crowd.subarray(id * BYTES, (id + 1) * BYTES));
  const near = [0, 4321, 11_999];
  for (const id of near) vectors[id] = wanted.map((byte) => byte ^ 0b10101);
  // It begins just like the wanted one, and only a comparison to the end tells that it is far.
  vectors[7] = wanted.map((byte, at) => (at < 64 ? byte : ~byte));
  expect(indexOf(vectors).nearest(wanted, 3)).toEqual(near);
});

test('equally near vectors fill the shortlist but never crowd out a nearer one', () => {
  const index = indexOf([1, 1, 1, 0].map((byte) => Buffer.from([byte, 0, 0, 0])));
  expect([index.nearest(Buffer.alloc(4), 2), index.nearest(Buffer.alloc(4), 9)]).toEqual([
    [0, 3],
    [0, 1, 2, 3],
  ]);
});
