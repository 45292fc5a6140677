import { neverSent } from '../net/failure.ts';
import type { JsonObject } from '../support/json.ts';
import { type Connection, type Endpoint, mayBeStale, ServerFailure } from './connection.ts';
import { withDeadline } from './deadline.ts';
import type { Definition } from './definition.ts';
import type { Pool } from './pool.ts';
import { failureText, safeText, toOutcome } from './result.ts';
import type { CallContext, Outcome, Protocol } from './tool.ts';

export type Target = {
  protocol: Protocol;
  endpoint: Endpoint;
  definition: Definition;
  timeoutMs: number;
  /** Whether running twice does no harm. */
  repeatable: boolean;
};

const MAX_PROGRESS_CHARS = 200;

const wasRefused = (error: unknown) => neverSent(error) || (error instanceof ServerFailure && error.refused);

/** Makes one call. It is sent a second time only after a sure refusal of its session, or if it is repeatable. */
export async function callTool(pool: Pool, target: Target, args: JsonObject, context: CallContext): Promise<Outcome> {
  const { protocol, endpoint, definition, timeoutMs, repeatable } = target;
  const { redact } = endpoint.credential;
  const onProgress = (detail: string) => context.onProgress(safeText(detail, redact, MAX_PROGRESS_CHARS));
  let mayHaveRun = false;

  async function send(connection: Connection, signal: AbortSignal) {
    signal.throwIfAborted();
    try {
      return await connection.call(definition, args, { signal, onProgress });
    } catch (error) {
      mayHaveRun ||= !wasRefused(error);
      throw error;
    }
  }

  async function sendAtMostTwice(signal: AbortSignal) {
    const attempt = () => pool.use(protocol, endpoint, signal, (connection) => send(connection, signal));
    try {
      return await attempt();
    } catch (error) {
      const again = mayHaveRun ? repeatable : mayBeStale(protocol, error);
      if (again && !signal.aborted) return attempt();
      throw error;
    }
  }

  try {
    const result = await withDeadline(timeoutMs, context.signal, sendAtMostTwice);
    mayHaveRun = true;
    return toOutcome(result, redact);
  } catch (error) {
    const text = context.signal.aborted ? 'The call was stopped.' : failureText(error, redact);
    return { status: mayHaveRun ? 'unknown' : 'failed', text };
  }
}
