import { UserError } from '../support/errors.ts';

const PLAIN = /^-?(0|[1-9]\d*)(\.\d+)?$/;
/** Much of the world writes two thousand as 2.000. */
const MAYBE_THOUSANDS = /^-?[1-9]\d{0,2}\.\d{3}$/;

/** The number that a person typed, if it is a plain one. One that might not come out as they meant it is refused. */
export function numberIn(text: string): number | undefined {
  if (!PLAIN.test(text)) return undefined;
  if (MAYBE_THOUSANDS.test(text)) {
    throw new UserError(`${text} can be read in two ways. Write ${text.replace('.', '')}, or ${text}0 for a decimal.`);
  }
  return exact(Number(text));
}

/** A long id would be rounded to another one. */
export function exact(number: number): number {
  if (Math.abs(number) <= Number.MAX_SAFE_INTEGER) return number;
  throw new UserError(`A number above ${Number.MAX_SAFE_INTEGER} would be rounded, so it can only be given as text.`);
}
