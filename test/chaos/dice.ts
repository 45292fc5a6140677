import { createHash } from 'node:crypto';

export const SEED = process.env.CHAOS_SEED ?? '1';

/** A number in [0, 1) that depends only on the seed and on what it is for, so timing cannot change the plan. */
export const roll = (...purpose) =>
  createHash('sha256')
    .update([SEED, ...purpose].join())
    .digest()
    .readUInt32BE() /
  2 ** 32;

export const pick = (choices, ...purpose) => choices[Math.floor(roll(...purpose) * choices.length)];
