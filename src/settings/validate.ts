import type { z } from 'zod';
import { UserError } from '../support/errors.ts';
import { isObject } from '../support/json.ts';
import { counted, didYouMean } from '../support/text.ts';
import { contradictionsIn } from './contradictions.ts';
import { type Settings, settingsSchema } from './schema.ts';

export type Mistake = { path: PropertyKey[]; fix: string };

export class InvalidSettings extends UserError {
  readonly mistakes: Mistake[];

  constructor(mistakes: Mistake[]) {
    super(mistakes.map(describeMistake).join('\n'));
    this.mistakes = mistakes;
  }
}

export const describeMistake = ({ path, fix }: Mistake): string => (path.length ? `${path.join('.')}: ${fix}` : fix);

/** Checks a whole set of settings and fills in the defaults. */
export function validateSettings(document: unknown): Settings {
  const settings = checkShape(document);
  const mistakes = contradictionsIn(settings);
  if (mistakes.length > 0) throw new InvalidSettings(mistakes);
  return settings;
}

/** For a config file, which may refer to servers that were added in chat. */
export function checkShape(document: unknown): Settings {
  const result = settingsSchema.safeParse(document, { error: explain });
  if (!result.success) throw new InvalidSettings(result.error.issues.flatMap(mistakesOf));
  return result.data;
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text, in quotes if need be',
  boolean: 'true or false',
  number: 'a number',
  int: 'a whole number',
  array: 'a list, like [one, two]',
  object: 'settings, each as "name: value" on an indented line',
  record: 'names, each followed by a colon on an indented line',
};

export const AS_TEXT = 'Write an id with its platform, like discord:900100, and other text in quotes.';

/** Words zod's findings as what to do about them. */
export const explain: z.core.$ZodErrorMap = (issue) => {
  switch (issue.code) {
    case 'invalid_type':
      if (issue.expected === 'string' && typeof issue.input === 'number')
        return `this was read as a number. ${AS_TEXT}`;
      if (/number|int/.test(issue.expected) && typeof issue.input === 'string') return 'write a number, without quotes';
      if (issue.expected === 'string' && isObject(issue.input))
        return 'take out the space after the colon, or use quotes';
      return issue.input === undefined
        ? 'add it; it is required'
        : `write ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `use one of ${issue.values.join(', ')}`;
    case 'invalid_union':
      return Array.isArray(issue.options) ? `use one of ${issue.options.join(', ')}` : undefined;
    case 'too_small':
      return `use at least ${issue.origin === 'string' ? counted(Number(issue.minimum), 'character') : issue.minimum}`;
    case 'too_big':
      return `use at most ${issue.origin === 'string' ? counted(Number(issue.maximum), 'character') : issue.maximum}`;
    case 'unrecognized_keys': {
      const known = Object.keys((issue.inst as z.ZodObject).shape);
      const hint = (key: string) => didYouMean(key, known) || ` Use ${known.join(', ')}.`;
      return issue.keys.map((key) => `there is no such setting.${hint(key)}`).join('\n');
    }
    default:
      return undefined;
  }
};

export function mistakesOf(issue: z.core.$ZodIssue): Mistake[] {
  if (issue.code === 'invalid_key') return issue.issues.map(({ message }) => ({ path: issue.path, fix: message }));
  if (issue.code !== 'unrecognized_keys') return [{ path: issue.path, fix: issue.message }];
  return issue.message.split('\n').map((fix, index) => ({ path: [...issue.path, issue.keys[index] ?? ''], fix }));
}
