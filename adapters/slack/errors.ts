import { webApi } from '@slack/bolt';
import { RateLimited, Refused, Unconfirmed, Unreachable } from '../../src/channel/send-error.ts';
import { explainFailure, neverSent } from '../../src/net/failure.ts';

/** Slack's own word for why it said no is kept, since some refusals have a way around them. */
export class SlackRefusal extends Refused {
  readonly code: string;

  constructor(method: string, code: string) {
    super(`Slack refused ${method}: ${code}`);
    this.code = code;
  }
}

export const isRefusal = (error: unknown, ...codes: string[]): error is SlackRefusal =>
  error instanceof SlackRefusal && codes.includes(error.code);

/** For `catch`: lets these refusals pass as nothing. */
export const unlessRefused =
  (...codes: string[]) =>
  (error: unknown): undefined => {
    if (!isRefusal(error, ...codes)) throw error;
  };

const SLACKS_OWN_FAULT = /^(internal_error|fatal_error|request_timeout|service_unavailable|\w+_failed)$/;
const DEFAULT_RETRY_SECONDS = 5;

export function toSendError(method: string, error: unknown): Error {
  if (error instanceof webApi.WebAPIRateLimitedError) return new RateLimited(error.retryAfter * 1000, 'chat');
  if (error instanceof webApi.WebAPIPlatformError) {
    const { error: code, response_metadata } = error.data;
    if (/^rate_?limited$/.test(code)) {
      return new RateLimited((response_metadata?.retryAfter ?? DEFAULT_RETRY_SECONDS) * 1000, 'chat');
    }
    // The client reports a body that is not JSON, such as a proxy's page, as the code.
    if (!/^\w+$/.test(code)) return new Unconfirmed(`The response to ${method} did not come from Slack's API`);
    return SLACKS_OWN_FAULT.test(code) ? new Unconfirmed(`${method}: ${code}`) : new SlackRefusal(method, code);
  }
  const reason = explainFailure(error instanceof webApi.WebAPIRequestError ? error.original : error);
  return neverSent(error) ? new Unreachable(reason) : new Unconfirmed(reason);
}
