import { APICallError } from '@ai-sdk/provider';
import type { Model } from './models.ts';

export type ModelFailure = {
  /** What the person is told if nothing else helps. It never quotes the provider, whose errors can hold part of a key. */
  sentence: string;
  /** What may help with this model: asking again, asking with less, asking in plain text only, or nothing. */
  remedy: 'retry' | 'shorten' | 'simplify' | 'none';
  status?: number;
  retryAfterMs?: number;
};

const OUT_OF_CREDIT = /insufficient_quota|exceeded your current quota|credit balance|billing/i;
const TOO_LONG = /context.{0,20}(length|window|size)|too (long|large)|too many tokens|maximum number of tokens/i;
const BAD_KEY = /api.?key/i;

/** Sorts a failed request by what to do next. */
export function diagnose(error: unknown, { name, keySetting }: Model): ModelFailure {
  if (!APICallError.isInstance(error) || !error.statusCode || error.statusCode < 300) {
    return { remedy: 'retry', sentence: `I could not get an answer from the model ${name}. Try again in a moment.` };
  }
  const { statusCode: status, responseHeaders } = error;
  const said = `${error.message} ${error.responseBody}`;
  const failure = (remedy: ModelFailure['remedy'], sentence: string) => ({ remedy, sentence, status });

  if (status === 401 || status === 403 || (status === 400 && BAD_KEY.test(said))) {
    return failure('none', `The provider of ${name} refused my key. An admin should check \`${keySetting}\`.`);
  }
  if (status === 402 || (status < 500 && OUT_OF_CREDIT.test(said))) {
    return failure('none', `The account for ${name} is out of credit or quota. An admin should check it.`);
  }
  if (status === 404) return failure('none', `The provider does not know ${name}. An admin should check the name.`);
  if (error.isRetryable) {
    const retryAfterMs = Number(responseHeaders?.['retry-after']) * 1000 || undefined;
    return { ...failure('retry', `The model ${name} is overloaded or down. Try again in a moment.`), retryAfterMs };
  }
  if (status === 413 || TOO_LONG.test(said)) {
    return failure('shorten', `This is more than ${name} can read at once. Try a shorter message or file.`);
  }
  return failure('simplify', `The provider of ${name} refused the request with status ${status}.`);
}
