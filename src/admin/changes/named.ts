import { name as nameSchema } from '../../settings/values.ts';
import { UserError } from '../../support/errors.ts';
import { didYouMean } from '../../support/text.ts';

export const noSuch = (kind: string, name: string, known: string[]): UserError =>
  new UserError(`There is no ${kind} called "${name}".${didYouMean(name, known)}`);

export function named<Value>(kind: string, name: string, all: Record<string, Value> = {}): Value {
  if (!Object.hasOwn(all, name)) throw noSuch(kind, name, Object.keys(all));
  return all[name] as Value;
}

/** Refuses a name that is malformed, or that differs from a taken one at most in case. */
export function checkName(kind: string, name: string, taken: string[], schema = nameSchema): void {
  const [issue] = schema.safeParse(name).error?.issues ?? [];
  if (issue) throw new UserError(`A ${kind} cannot be called "${name}": ${issue.message}.`);
  const same = taken.find((other) => other.toLowerCase() === name.toLowerCase());
  if (same) throw new UserError(`There is already a ${kind} called "${same}".`);
}
