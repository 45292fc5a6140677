import { ownerOf } from '../accounts/account.ts';
import { AccountNeeded, type Keyring } from '../accounts/keyring.ts';
import { neverSent } from '../net/failure.ts';
import type { Vault } from '../store/vault.ts';
import type { JsonObject } from '../support/json.ts';
import { pause } from '../support/time.ts';
import { afterAnswer, askWhileOpen, waitForAnswer } from './ask.ts';
import { type Connection, type Endpoint, mayBeStale, ServerFailure } from './connection.ts';
import type { Credential, Redact } from './credential.ts';
import { type OffTheClock, withDeadline } from './deadline.ts';
import type { Definition } from './definition.ts';
import type { Pool } from './pool.ts';
import { InputRequired } from './question.ts';
import { failureText, safeText, toOutcome } from './result.ts';
import type { NamedServer } from './server.ts';
import type { CallContext, Outcome, Protocol } from './tool.ts';

export type CallParts = {
  pool: Pool;
  keyring: Keyring;
  vault: Vault;
  endpointOf(url: string, credential: Credential): Endpoint;
};

export type Target = {
  named: NamedServer;
  protocol: Protocol;
  definition: Definition;
  timeoutMs: number;
  /** Whether running twice does no harm. */
  repeatable: boolean;
};

const MAX_PROGRESS_CHARS = 200;
/** Between tries, for a server that wants the call again and asks nothing. */
const AGAIN_MS = 250;

const wasRefused = (error: unknown) => neverSent(error) || (error instanceof ServerFailure && error.refused);

/** Makes one call. It is sent again only after a sure refusal, when the server asks for that, or if it is repeatable. */
export async function callTool(
  parts: CallParts,
  target: Target,
  args: JsonObject,
  context: CallContext,
): Promise<Outcome> {
  const { pool, keyring, vault } = parts;
  const { named, protocol, definition, timeoutMs, repeatable } = target;
  let redact: Redact = (text) => text;
  let inquiry: InputRequired['inquiry'] | undefined;
  let mayHaveRun = false;

  async function send(connection: Connection, signal: AbortSignal, offTheClock: OffTheClock) {
    signal.throwIfAborted();
    const asking = askWhileOpen({ vault, server: named.name, context, offTheClock, redact });
    // Once the tool has spoken it is running, and no error is a refusal any more.
    let hasSpoken = false;
    try {
      return await connection.call(definition, args, {
        signal,
        inputs: inquiry?.inputs,
        onProgress(detail) {
          hasSpoken = true;
          context.onProgress(safeText(detail, redact, MAX_PROGRESS_CHARS));
        },
        onQuestion(question, withdrawn) {
          hasSpoken = true;
          return asking.onQuestion(question, withdrawn);
        },
      });
    } catch (error) {
      mayHaveRun ||= hasSpoken || !wasRefused(error);
      throw error;
    } finally {
      await asking.end();
    }
  }

  async function sendAtMostTwice(credential: Credential, signal: AbortSignal, offTheClock: OffTheClock) {
    redact = credential.redact;
    const endpoint = parts.endpointOf(named.server.url, credential);
    const attempt = () => pool.use(protocol, endpoint, signal, (connection) => send(connection, signal, offTheClock));
    try {
      return await attempt();
    } catch (error) {
      const again = mayHaveRun ? repeatable : mayBeStale(protocol, error);
      if (again && !signal.aborted) return attempt();
      throw error;
    }
  }

  async function converse(signal: AbortSignal, offTheClock: OffTheClock): Promise<Outcome> {
    const owner = ownerOf(named.server, context.requester);
    while (!inquiry?.asked.length) {
      const result = await keyring.use(named, owner, signal, (credential) =>
        sendAtMostTwice(credential, signal, offTheClock),
      );
      if (!(result instanceof InputRequired)) {
        mayHaveRun = true;
        return toOutcome(result, redact);
      }
      inquiry = result.inquiry;
      if (inquiry.asked.length > 0) break;
      // A server that hands back its state and asks nothing may be working on the call.
      mayHaveRun ||= inquiry.inputs !== undefined;
      await pause(AGAIN_MS, signal);
    }
    return waitForAnswer(vault, named.name, inquiry, redact);
  }

  try {
    const left = afterAnswer(vault, context);
    if (left === 'declined') return { status: 'failed', text: 'The person declined what the server asked of them.' };
    inquiry = left;
    return await withDeadline(timeoutMs, context.signal, converse);
  } catch (error) {
    // After a sign-in the call starts from the beginning.
    if (error instanceof AccountNeeded && (repeatable || !mayHaveRun)) return { status: 'waiting', need: error.need };
    const text = context.signal.aborted ? 'The call was stopped.' : failureText(error, redact);
    return { status: mayHaveRun ? 'unknown' : 'failed', text };
  }
}
