import { randomUUID } from 'node:crypto';
import { type Step, toolCallsOf } from '../conversation/turn.ts';
import { spendTokens } from '../limits/limits.ts';
import { countModelFailure } from '../operations/metrics/model-failures.ts';
import { UserError } from '../support/errors.ts';
import { handled } from '../support/promises.ts';
import { backOffMs, pause } from '../support/time.ts';
import { diagnose } from './model-failure.ts';
import { type Model, NoModel } from './models.ts';
import { offeredTools } from './offer.ts';
import { buildPrompt } from './prompt.ts';
import type { Run } from './run.ts';
import { streamStep } from './stream-step.ts';
import { estimateTokens } from './transcript.ts';

const TRIES = 4;
const FIRST_RETRY_MS = 500;
/** A person is waiting, so a longer `Retry-After` goes to the fallback model or to them. */
const LONGEST_RETRY_MS = 20_000;

/** The model's next step, from the bot's model or else its fallback. Throws a `UserError` with the first one's reason. */
export async function respond(run: Run): Promise<Step> {
  const limit = await run.limitReached;
  if (limit) throw new UserError(limit);
  let first: UserError | undefined;
  for (const name of run.core.models.namesFor(run.bot)) {
    try {
      return await persist(run, await run.core.models.load(name, run.bot));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (error instanceof NoModel) await countModelFailure(run.core, run.botName, name);
      first ??= error;
    }
  }
  throw first;
}

async function persist(run: Run, model: Model): Promise<Step> {
  const { turn, stop } = run;
  const tools = await offeredTools(run);
  const shape = { tokens: run.bot.contextTokens - tools.tokens, plain: false, cacheMark: model.cacheMark };
  const onText = (delta: string) => {
    run.draft += delta;
    run.progress.changed();
  };

  for (let tries = 1; ; tries++) {
    const { prompt, tokens, isPlain } = await buildPrompt(run, shape);
    stop.throwIfAborted();
    try {
      const { step, cutOff, ...usage } = await streamStep(model, { prompt, tools: tools.offers, stop, onText });
      // Some servers report no usage, and a budget must hold with those too.
      countTokens(run, usage.inputTokens || tokens, usage.outputTokens || estimateTokens(step));
      if (cutOff && toolCallsOf(step).length === 0) step.push({ type: 'text', text: '\n\n_The model stopped here._' });
      return withUsableIds(run, step);
    } catch (error) {
      // What was written before a stop or a break is paid for too.
      if (run.draft) countTokens(run, tokens, estimateTokens(run.draft));
      stop.throwIfAborted();
      const { remedy, sentence, status, retryAfterMs } = diagnose(error, model);
      run.core.log.warn({ turn: turn.id, model: model.name, status, ...(!status && { error }) }, sentence);
      run.draft = '';
      await countModelFailure(run.core, run.botName, model.name);
      const waitMs = retryAfterMs ?? backOffMs(tries, FIRST_RETRY_MS, LONGEST_RETRY_MS);
      const hopeless = remedy === 'none' || (remedy === 'simplify' && isPlain) || waitMs > LONGEST_RETRY_MS;
      if (hopeless || tries === TRIES) throw new UserError(sentence);
      if (remedy === 'shorten') shape.tokens = tokens / 3;
      if (remedy === 'simplify') shape.plain = true;
      if (remedy === 'retry') await pause(waitMs, stop);
    }
  }
}

function countTokens(run: Run, input: number, output: number): void {
  run.turn.inputTokens += input;
  run.turn.outputTokens += output;
  run.limitReached = handled(spendTokens(run.core, run.settings, run.botName, input + output));
}

/** Some servers number their calls from zero each time, and other providers refuse an id that repeats in a history. */
function withUsableIds({ lease }: Run, step: Step): Step {
  const used = new Set(lease.turns.flatMap((turn) => turn.steps.flatMap(toolCallsOf)).map((call) => call.toolCallId));
  for (const call of toolCallsOf(step)) {
    if (used.has(call.toolCallId) || !/^[\w-]+$/.test(call.toolCallId)) call.toolCallId = randomUUID();
    used.add(call.toolCallId);
  }
  return step;
}
