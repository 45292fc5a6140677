import { numberIn } from '../commands/number.ts';
import type { Conditions } from '../settings/rules.ts';
import { UserError } from '../support/errors.ts';
import type { Json, JsonObject } from '../support/json.ts';

type Comparison = Conditions[string];

/** `unclear` says which argument is missing or of the wrong type, so that neither true nor false can be said. */
export type Finding = boolean | { unclear: string };

export function meets(args: JsonObject, conditions: Conditions = {}): Finding {
  const findings = Object.entries(conditions).map(([path, comparison]): Finding => {
    const value = valueAt(args, path);
    const { eq, ne, in: among, gt, gte, lt, lte } = comparison;
    const operands = [eq, ne, gt, gte, lt, lte].filter((operand) => operand !== undefined);
    const fits =
      operands.every((one) => typeof one === typeof value) &&
      (among?.some((one) => typeof one === typeof value) ?? true);
    if (fits) return compare(value as number, comparison);
    return {
      unclear: value === undefined ? `${path} is missing` : `${path} is not a ${typeof (operands[0] ?? among?.[0])}`,
    };
  });
  return findings.includes(false) ? false : (findings.find((finding) => finding !== true) ?? true);
}

const compare = (value: number, { eq, ne, in: among, gt, gte, lt, lte }: Comparison): boolean =>
  (eq === undefined || value === eq) &&
  (ne === undefined || value !== ne) &&
  (among === undefined || among.includes(value)) &&
  (gt === undefined || value > gt) &&
  (gte === undefined || value >= gte) &&
  (lt === undefined || value < lt) &&
  (lte === undefined || value <= lte);

function valueAt(args: JsonObject, path: string): Json | undefined {
  const inner = (value: Json | undefined, key: string) =>
    typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? (value as JsonObject)[key] : undefined;
  return inner(args, path) ?? path.split('.').reduce<Json | undefined>(inner, args);
}

const SIGNS = { gte: '>=', lte: '<=', ne: '!=', gt: '>', lt: '<', eq: '=' } as const;
/** A bare value holds no sign, comma or quote, so that `=>100` or `EUR,USD` is not taken for text that nothing equals. */
const CONDITION =
  /\s*([\w.-]+)\s*(>=|<=|!=|>|<|==?|≥|≤)\s*(["“”„«][^"“”»]*["“”»]|['‘][^'’]*['’]|(?!['‘])[^\s"“”„«<>=,;]+)(?:\s*,\s+|\s+and\s+|,?\s+|,?$)/y;
const QUOTED = /^["“”„«'‘]/;
const ALIASES: Record<string, string> = { '==': '=', '≥': '>=', '≤': '<=' };

/** Reads `amount>100 currency=EUR|USD`. Quotes make a value text. */
export function parseConditions(text: string): Conditions {
  const conditions: Conditions = {};
  const pattern = new RegExp(CONDITION);
  for (let at = 0; text.slice(at).trim(); at = pattern.lastIndex) {
    const [, path = '', sign = '', written = ''] = pattern.exec(text) ?? [];
    if (!path)
      throw new UserError(
        `I cannot read "${text.slice(at).trim()}". Write conditions like \`amount>=2000 currency=EUR|USD\`.`,
      );
    const [test] = Object.entries(SIGNS).find(([, known]) => known === (ALIASES[sign] ?? sign)) ?? [];
    const values = QUOTED.test(written) ? [written.slice(1, -1)] : written.split('|').map(parseOperand);
    const isOrder = test !== 'eq' && test !== 'ne';
    if ((isOrder && typeof values[0] !== 'number') || (values.length > 1 && test !== 'eq')) {
      throw new UserError(`In "${path}${sign}${written}", write one plain number or value, like 2000 or 19.5.`);
    }
    const [key, operand] = values.length > 1 ? ['in', values] : [test as string, values[0]];
    if (key in (conditions[path] ?? {})) throw new UserError(`Write "${path}${sign}" only once. Only one would count.`);
    conditions[path] = { ...conditions[path], [key]: operand };
  }
  return conditions;
}

function parseOperand(text: string): string | number | boolean {
  if (text === 'true' || text === 'false') return text === 'true';
  return numberIn(text) ?? text;
}

export const describeConditions = (conditions: Conditions = {}): string =>
  Object.entries(conditions)
    .flatMap(([path, comparison]) =>
      Object.entries(comparison).map(([test, value]) =>
        Array.isArray(value) ? `${path}=${value.join('|')}` : `${path}${SIGNS[test as keyof typeof SIGNS]}${value}`,
      ),
    )
    .join(' ');
