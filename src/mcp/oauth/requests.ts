// A sign-in between the browser that asked for it and the chat in which it is confirmed.
import { randomInt } from 'node:crypto';
import type { Person } from '../../channel/message.ts';
import type { Core } from '../../core.ts';
import { hashOf, randomToken } from '../../support/token.ts';

export const REQUEST_MINUTES = 10;
const LIFETIME_MS = REQUEST_MINUTES * 60_000;
/** No vowels, so that no code spells a word, and nothing that looks like a digit (RFC 8628). */
const ALPHABET = 'BCDFGHJKLMNPQRSTVWXZ';

/** What an app asked for. */
export type Authorization = {
  /** The endpoint's URL. */
  resource: string;
  bot: string;
  /** Hashed: a registered id is sealed, and a new secret key would rewrite it here and not in the app. */
  clientId: string;
  clientName: string;
  redirectUri: string;
  redirectHost: string;
  state?: string;
  codeChallenge: string;
  /** Worth nothing until the request is confirmed. */
  authorizationCode: string;
  askedAt: number;
};

export type SignInRequest = Authorization & { shortCode: string; person?: Person; verdict?: 'confirmed' | 'denied' };

const requestNote = (id: string) => `mcp-request:${id}`;
const undecidedNote = (id: string) => `mcp-undecided:${id}`;
const codeNote = (shortCode: string) => `mcp-short-code:${hashOf(shortCode.toUpperCase().replace(/[^A-Z0-9]/g, ''))}`;
const randomGroup = () => Array.from({ length: 4 }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');

export const findRequest = ({ notes }: Core, id: string) => notes.get<SignInRequest>(requestNote(id));
export const takeRequest = ({ notes }: Core, id: string) => notes.take<SignInRequest>(requestNote(id));
const saveRequest = ({ notes }: Core, id: string, request: SignInRequest) =>
  notes.set(requestNote(id), request, LIFETIME_MS);

/** Returns the browser's ticket. The request's id is its hash, so what the chat sees of it cannot collect the sign-in. */
export async function openRequest(core: Core, authorization: Authorization): Promise<string> {
  const ticket = randomToken();
  const shortCode = `${randomGroup()}-${randomGroup()}`;
  await saveRequest(core, hashOf(ticket), { ...authorization, shortCode });
  await core.notes.set(codeNote(shortCode), hashOf(ticket), LIFETIME_MS);
  return ticket;
}

/** Gives the id of the request with this code, once, so that nobody who sees the code being sent can use it too. */
export const spendShortCode = ({ notes }: Core, shortCode: string) => notes.take<string>(codeNote(shortCode));

export async function askForVerdict(core: Core, id: string, request: SignInRequest): Promise<void> {
  await saveRequest(core, id, request);
  await core.notes.set(undecidedNote(id), true, LIFETIME_MS);
}

/** Of several presses, only one is recorded. Says whether this was it. */
export async function recordVerdict(core: Core, id: string, request: SignInRequest): Promise<boolean> {
  if (!(await core.notes.take(undecidedNote(id)))) return false;
  await saveRequest(core, id, request);
  return true;
}
