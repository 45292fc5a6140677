// The one door to the Bot API. Every call is one attempt, and fails with an error of `send-error.ts`.
import type { ApiError, UserFromGetMe } from 'grammy/types';
// This build of grammY uses the standard `fetch`, streams and signals, and is a single file to load.
import { Api, HttpError, type RawApi, type Transformer } from 'grammy/web';
import type { AdapterServices } from '../../src/channel/adapter.ts';
import { ChatMoved, RateLimited, Refused, Unconfirmed, Unreachable } from '../../src/channel/send-error.ts';
import { explainFailure, neverSent } from '../../src/net/failure.ts';
import { messageOf, UserError } from '../../src/support/errors.ts';
import type { Log } from '../../src/support/log.ts';
import { toChatIdentity } from './ids.ts';
import type { Settings } from './settings.ts';

const CALL_TIMEOUT_SECONDS = 15;
const SLOW_CALL_TIMEOUT_SECONDS = 90;

export interface Client {
  api: RawApi;
  /** For uploads and long polls. */
  slowApi: RawApi;
  /** Its errors may hold the token, which is part of a file's address. */
  fetchFile(path: string): Promise<Response>;
  me: UserFromGetMe;
  log: Log;
}

/** Telegram tells its refusals apart only by their wording. */
export const isRefusal = (error: unknown, wording: RegExp): boolean =>
  error instanceof Refused && wording.test(error.message);

export async function createClient({ token, apiRoot }: Settings, { fetch, log }: AdapterServices): Promise<Client> {
  const createApi = (timeoutSeconds: number) => {
    const api = new Api(token, { apiRoot, timeoutSeconds, fetch });
    api.config.use(sortFailures(token));
    return api.raw;
  };
  const api = createApi(CALL_TIMEOUT_SECONDS);
  const me = await api.getMe().catch((error) => {
    throw new UserError(
      error instanceof Refused
        ? 'Telegram does not accept TELEGRAM_BOT_TOKEN. Send /token to @BotFather to get the current one.'
        : `Could not reach Telegram. ${messageOf(error)}`,
    );
  });
  const fetchFile = (path: string) =>
    fetch(`${apiRoot}/file/bot${token}/${path}`, { signal: AbortSignal.timeout(SLOW_CALL_TIMEOUT_SECONDS * 1000) });
  return { api, slowApi: createApi(SLOW_CALL_TIMEOUT_SECONDS), fetchFile, me, log };
}

const sortFailures =
  (token: string): Transformer =>
  async (call, method, payload, signal) => {
    const describe = (cause: string) => `${method}: ${cause}`.replaceAll(token, '[token]');
    const response = await call(method, payload, signal).catch((error) => {
      const cause = error instanceof HttpError ? error.error : error;
      throw new (neverSent(error) ? Unreachable : Unconfirmed)(describe(explainFailure(cause)));
    });
    if (response.ok) return response;
    const chat = 'chat_id' in payload ? String(payload.chat_id) : undefined;
    throw toSendError({ ...response, description: describe(response.description) }, chat);
  };

function toSendError({ error_code: code, description, parameters }: ApiError, chat?: string): Error {
  const movedTo = parameters?.migrate_to_chat_id;
  if (chat && movedTo) return new ChatMoved(toChatIdentity(chat), toChatIdentity(movedTo));
  if (code === 429) return new RateLimited((parameters?.retry_after ?? 1) * 1000, 'chat');
  return new (code < 500 ? Refused : Unconfirmed)(description);
}
