import { createContext, Script } from 'node:vm';
import { type Schema, type SchemaDraft, Validator } from '@cfworker/json-schema';
import { messageOf } from '../support/errors.ts';
import type { JsonObject } from '../support/json.ts';

/** Says what is wrong with the arguments, if anything is. */
export type Validate = (args: JsonObject) => string | undefined;

const DRAFTS: [RegExp, SchemaDraft][] = [
  [/draft-0[34]/, '4'],
  [/draft-0[67]/, '7'],
  [/2019-09/, '2019-09'],
];
/** The keywords through which a small schema can take very long: regular expressions and references. */
const MAY_BE_SLOW = /"(pattern|patternProperties|format|\$ref|\$dynamicRef|\$recursiveRef)":/;
const TIME_LIMIT_MS = 250;
const MAX_ERRORS = 8;
const MAX_PROBLEM_CHARS = 2000;

const sandbox = createContext();
const runWork = new Script('work()');

/** Only `vm` can interrupt a regular expression. */
function withTimeLimit<T>(work: () => T): T {
  sandbox.work = work;
  return runWork.runInContext(sandbox, { timeout: TIME_LIMIT_MS });
}

function isJavaScriptPattern(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, 'u'));
  } catch {
    return false;
  }
}

/** A reviver. Patterns in another language's dialect, and draft 3's `required: true`, are left to the server. */
function withoutForeignRules(key: string, value: unknown): unknown {
  if (key === 'pattern' && typeof value === 'string' && !isJavaScriptPattern(value)) return undefined;
  return key === 'required' && typeof value === 'boolean' ? undefined : value;
}

/** Each validator has its own copy of its schema and its own table of `$id`s, and fetches nothing. */
export function createValidate(schema: JsonObject): Validate {
  const text = JSON.stringify(schema);
  const draft = DRAFTS.find(([declared]) => declared.test(String(schema.$schema)))?.[1] ?? '2020-12';
  const mayBeSlow = MAY_BE_SLOW.test(text);
  let validator: Validator | undefined;

  return (args) => {
    const validate = () => {
      validator ??= new Validator(JSON.parse(text, withoutForeignRules) as Schema, draft);
      return validator.validate(args);
    };
    try {
      const { valid, errors } = mayBeSlow ? withTimeLimit(validate) : validate();
      if (valid) return undefined;
      // The innermost errors come last, and say the most.
      const sentences = errors.slice(-MAX_ERRORS).map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`);
      return sentences.join('\n').slice(0, MAX_PROBLEM_CHARS);
    } catch (error) {
      return `The arguments could not be checked against the tool's schema: ${messageOf(error)}`;
    }
  };
}
