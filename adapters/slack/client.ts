import { type Logger, LogLevel, webApi } from '@slack/bolt';
import type { AdapterServices } from '../../src/channel/adapter.ts';
import type { Log } from '../../src/support/log.ts';
import { toSendError } from './errors.ts';

export const TIMEOUT_MS = 10_000;

/** What every part of the adapter works with. */
export type Slack = AdapterServices & { web: webApi.WebClient; bot: Bot };
export type Bot = { userId: string; teamId: string; teamName: string; scopes?: string[] };

/** The one door to the Web API: a single attempt, which fails with an error of `send-error.ts`. */
export class Client extends webApi.WebClient {
  constructor(token: string, env: NodeJS.ProcessEnv, services: AdapterServices) {
    super(token, clientOptions(env.SLACK_API_URL, services));
  }

  override async apiCall(method: string, options?: Record<string, unknown>): Promise<webApi.WebAPICallResult> {
    try {
      return await super.apiCall(method, options);
    } catch (error) {
      throw toSendError(method, error);
    }
  }
}

export const clientOptions = (
  apiUrl: string | undefined,
  { fetch, log }: AdapterServices,
): webApi.WebClientOptions => ({
  slackApiUrl: apiUrl || undefined,
  fetch,
  logger: boltLogger(log),
  timeout: TIMEOUT_MS,
  retryConfig: { retries: 0 },
  rejectRateLimitedCalls: true,
});

const ignore = () => {};

/** Bolt's debug lines hold what people wrote, so they are dropped. Its failures are thrown as well as logged. */
export function boltLogger(log: Log): Logger {
  const note = (...words: unknown[]) => log.debug(`Slack: ${words.join(' ')}`);
  const getLevel = () => LogLevel.INFO;
  return { debug: ignore, info: note, warn: note, error: note, getLevel, setLevel: ignore, setName: ignore };
}
