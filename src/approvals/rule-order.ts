import type { z } from 'zod';
import type { Conditions, rule } from '../settings/rules.ts';
import { meets } from './conditions.ts';

export type WrittenRule = z.input<typeof rule>;

/**
 * Adds a rule where it takes effect. The first match wins, so it goes ahead of any rule that would hide it, and in place
 * of one for exactly the same calls.
 */
export function withRule(rules: WrittenRule[], added: WrittenRule): WrittenRule[] {
  const hiding = rules.findIndex((other) => covers(other, added));
  if (hiding < 0) return [...rules, added];
  return rules.toSpliced(hiding, covers(added, rules[hiding] as WrittenRule) ? 1 : 0, added);
}

/** Whether every call that `narrow` matches is matched by `wide` too. */
function covers(wide: WrittenRule, narrow: WrittenRule): boolean {
  const includes = (many?: string[], few?: string[]) => !many || (few?.every((one) => many.includes(one)) ?? false);
  const conditionsHold = Object.entries(wide.when ?? {}).every(([path, tests]) =>
    follows(tests, narrow.when?.[path] ?? {}),
  );
  return conditionsHold && includes(wide.from, narrow.from) && includes(wide.in, narrow.in);
}

function follows(wide: Conditions[string], narrow: Conditions[string]): boolean {
  const values = narrow.in ?? (narrow.eq === undefined ? undefined : [narrow.eq]);
  if (values) return values.every((value) => meets({ value }, { value: wide }) === true);
  const { gt = -Infinity, gte = -Infinity, lt = Infinity, lte = Infinity } = narrow;
  return (
    wide.eq === undefined &&
    wide.in === undefined &&
    (wide.ne === undefined || wide.ne === narrow.ne) &&
    (wide.gt === undefined || gt >= wide.gt || gte > wide.gt) &&
    (wide.gte === undefined || Math.max(gt, gte) >= wide.gte) &&
    (wide.lt === undefined || lt <= wide.lt || lte < wide.lt) &&
    (wide.lte === undefined || Math.min(lt, lte) <= wide.lte)
  );
}
