// What a server may ask a person during a call, which MCP calls elicitation.
import { z } from 'zod';
import { cleanJson } from '../store/clean.ts';
import type { JsonObject } from '../support/json.ts';
import type { Redact } from './credential.ts';

const MAX_FIELDS = 50;
/** So that a card can show it whole. */
const MAX_URL_CHARS = 2000;
const MAX_QUESTION_CHARS = 100_000;

const titled = z.array(z.looseObject({ const: z.string(), title: z.string().optional() })).optional();
const choices = {
  enum: z.array(z.string()).optional(),
  enumNames: z.array(z.string()).optional(),
  oneOf: titled,
  anyOf: titled,
};

const property = z.looseObject({
  type: z.enum(['string', 'number', 'integer', 'boolean', 'array']),
  title: z.string().optional(),
  description: z.string().optional(),
  default: z.json().optional(),
  ...choices,
  items: z.looseObject(choices).optional(),
});

const question = z.union([
  z.object({ message: z.string(), url: z.url({ protocol: /^https?$/ }).max(MAX_URL_CHARS) }),
  z.object({
    message: z.string(),
    requestedSchema: z.object({
      properties: z.record(z.string(), property).refine((all) => Object.keys(all).length <= MAX_FIELDS),
      required: z.array(z.string()).default([]),
    }),
  }),
]);

export type Question = z.output<typeof question>;
export type FormQuestion = Extract<Question, { requestedSchema: object }>;
export type Property = z.output<typeof property>;
export type Answer = { action: 'accept' | 'decline' | 'cancel'; content?: JsonObject };

/** What goes with a call that is made again. */
export type Inputs = { inputResponses?: Record<string, Answer>; requestState?: string };

/** Questions by their keys. With no `inputs` the server takes no answers: the call is just made again if all say yes. */
export type Inquiry<Asked = Question> = { asked: [key: string, question: Asked][]; inputs?: Inputs };

/** In place of a result: the server did nothing yet, and wants the call again. */
export class InputRequired {
  readonly inquiry: Inquiry<unknown>;

  constructor(inquiry: Inquiry<unknown>) {
    this.inquiry = inquiry;
  }
}

export const UNASKABLE = `The server asked for something that Errand cannot show. It takes a web link of up to ${MAX_URL_CHARS} characters, or a form of up to ${MAX_FIELDS} plain fields.`;

/** Undefined when it is nothing that a person can be asked. */
export function readQuestion(given: unknown, redact: Redact): Question | undefined {
  const text = redact(cleanJson(given ?? null));
  return text.length > MAX_QUESTION_CHARS ? undefined : question.safeParse(JSON.parse(text)).data;
}
