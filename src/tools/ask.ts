// Puts a server's questions to the requester, between two tries of a call or in the middle of one.
import type { Vault } from '../store/vault.ts';
import type { CallOptions } from './connection.ts';
import type { Redact } from './credential.ts';
import { type OffTheClock, withDeadline } from './deadline.ts';
import { type Answer, type Inquiry, readQuestion, UNASKABLE } from './question.ts';
import type { CallContext, Need, Outcome } from './tool.ts';

export const ANSWER_VERB = 'question';

/** An open call holds its conversation, so it waits only this long for each answer, and for only so many. */
const HOLD_MS = 10 * 60_000;
const MAX_HELD_QUESTIONS = 10;
const CANCEL: Answer = { action: 'cancel' };

/** Sealed, since a link or the server's state may be worth as much as a key. */
const needOf = (vault: Vault, server: string, inquiry: Inquiry): Need => ({
  note: `${server} has a question about this call.`,
  label: 'Answer',
  verb: ANSWER_VERB,
  detail: vault.seal(JSON.stringify(inquiry)),
});

export const inquiryIn = (vault: Vault, { detail }: Need): Inquiry => JSON.parse(vault.open(String(detail)));

/** Waits for the answer to the first question. */
export function waitForAnswer(
  vault: Vault,
  server: string,
  { asked, inputs }: Inquiry<unknown>,
  redact: Redact,
): Outcome {
  const readable: Inquiry['asked'] = [];
  for (const [key, given] of asked) {
    const question = readQuestion(given, redact);
    if (!question) return { status: 'failed', text: UNASKABLE };
    readable.push([key, question]);
  }
  return { status: 'waiting', need: needOf(vault, server, { asked: readable, inputs }) };
}

/** What is left of an inquiry once its first question has the answer that the call was resumed with. */
export function afterAnswer(vault: Vault, { resumed }: CallContext): Inquiry | 'declined' | undefined {
  if (resumed?.need.verb !== ANSWER_VERB) return undefined;
  const answer = resumed.answer as Answer;
  const {
    asked: [[key] = [''], ...asked],
    inputs,
  } = inquiryIn(vault, resumed.need);
  if (!inputs) return answer.action === 'accept' ? { asked } : 'declined';
  return { asked, inputs: { ...inputs, inputResponses: { ...inputs.inputResponses, [key]: answer } } };
}

type Held = { vault: Vault; server: string; context: CallContext; offTheClock: OffTheClock; redact: Redact };

/** Asks while the call stays open, one question at a time. `end` takes back whatever is still being asked. */
export function askWhileOpen({ vault, server, context, offTheClock, redact }: Held) {
  let ended: AbortController | undefined;
  let last: Promise<unknown> = Promise.resolve();
  let count = 0;
  let isOver = false;

  const onQuestion: CallOptions['onQuestion'] = async (given, withdrawn) => {
    const question = readQuestion(given, redact);
    if (!question) throw new Error(UNASKABLE);
    if (isOver || ++count > MAX_HELD_QUESTIONS) return CANCEL;
    ended ??= new AbortController();
    const unwanted = AbortSignal.any([withdrawn, ended.signal]);
    const need = needOf(vault, server, { asked: [['', question]] });
    const ask = () => withDeadline(HOLD_MS, unwanted, (signal) => context.ask(need, signal));
    const answer = last.then(() => (unwanted.aborted ? undefined : offTheClock(ask)));
    last = answer.catch(() => {});
    return ((await answer) as Answer | undefined) ?? CANCEL;
  };

  return {
    onQuestion,
    async end() {
      isOver = true;
      ended?.abort();
      await last;
    },
  };
}
