import {
  DefaultRestOptions,
  DiscordAPIError,
  RateLimitError,
  REST,
  type RESTJSONErrorCodes,
  type RESTOptions,
  type RequestData,
  RequestMethod,
  type ResponseLike,
  type RouteLike,
} from 'discord.js';
import type { AdapterServices } from '../../src/channel/adapter.ts';
import { RateLimited, Refused, Unconfirmed, Unreachable } from '../../src/channel/send-error.ts';
import { explainFailure, neverSent } from '../../src/net/outbound.ts';
import { messageOf, UserError } from '../../src/support/errors.ts';

export type Credentials = { token: string; apiUrl: string; fetch: typeof fetch };

export const credentialsFrom = (env: NodeJS.ProcessEnv, { fetch }: AdapterServices): Credentials => ({
  token: env.DISCORD_TOKEN ?? '',
  apiUrl: env.DISCORD_API_URL?.replace(/\/$/, '') || DefaultRestOptions.api,
  fetch,
});

export const restOptions = ({ apiUrl, fetch }: Credentials): Partial<RESTOptions> => ({
  api: apiUrl,
  retries: 0,
  makeRequest: (url, init) => fetch(url, init as RequestInit) as Promise<ResponseLike>,
});

export type Api = ReturnType<typeof createApi>;

/** Discord's REST API, one attempt at a time: the outbox does the waiting and the retrying. */
export function createApi(credentials: Credentials) {
  const rest = new REST({
    ...restOptions(credentials),
    rejectOnRateLimit: () => true,
    globalRequestsPerSecond: Number.POSITIVE_INFINITY,
  });
  const call =
    (method: RequestMethod) =>
    async <Result>(fullRoute: RouteLike, data?: RequestData): Promise<Result> => {
      try {
        // The library forgets its token after a 401, and would then fail without saying why.
        return (await rest.setToken(credentials.token).request({ ...data, fullRoute, method })) as Result;
      } catch (error) {
        throw toSendError(error);
      }
    };
  return {
    get: call(RequestMethod.Get),
    post: call(RequestMethod.Post),
    patch: call(RequestMethod.Patch),
    delete: call(RequestMethod.Delete),
  };
}

/** Counts as unreachable so that answers wait for a new token and are not given up. */
class TokenRefused extends Unreachable {}

function toSendError(error: unknown): Error {
  if (error instanceof RateLimitError) {
    return new RateLimited(Math.max(error.retryAfter, error.timeToReset), error.global ? 'platform' : 'chat');
  }
  if (error instanceof DiscordAPIError) {
    if (error.status === 401) return new TokenRefused('Discord refused DISCORD_TOKEN');
    return new Refused(`Discord refused: ${error.message} (${error.code})`, { cause: error });
  }
  return new (neverSent(error) ? Unreachable : Unconfirmed)(explainFailure(error));
}

export const refusedWith = (error: unknown, ...codes: RESTJSONErrorCodes[]): boolean =>
  error instanceof Refused && error.cause instanceof DiscordAPIError && codes.includes(Number(error.cause.code));

/** Explains the failure of a first request to whoever is starting Errand. */
export const checkToken = <Result>(request: Promise<Result>): Promise<Result> =>
  request.catch((error: unknown) => {
    throw new UserError(
      error instanceof TokenRefused
        ? 'Discord refused DISCORD_TOKEN. Copy a new one with Reset Token, on the Bot page of the Developer Portal.'
        : `Could not check DISCORD_TOKEN: ${messageOf(error)} If DISCORD_API_URL is set, check that too.`,
    );
  });
