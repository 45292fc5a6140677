import { standingOf } from '../access/standing.ts';
import { hasExpired, isSettled, needsPerson } from '../approvals/call.ts';
import { deliverOutbox } from '../channel/deliver.ts';
import { showProgress } from '../channel/progress.ts';
import type { Lease } from '../conversation/lease.ts';
import { type Step, type Turn, textOf, toolCallsOf } from '../conversation/turn.ts';
import type { Core } from '../core.ts';
import { sentenceToMarkdown } from '../markdown/sentence.ts';
import { UserError } from '../support/errors.ts';
import { botFor } from './bots.ts';
import { TAKEN_BACK } from './built-ins.ts';
import { gatherContext } from './context.ts';
import { directAnswer, directStep } from './direct.ts';
import { recordCalls } from './record-calls.ts';
import { respond } from './respond.ts';
import type { Run, Stretch } from './run.ts';
import { closeCalls, settleCalls } from './settle-calls.ts';
import { answerSoFar, finish, waitForPeople } from './speak.ts';

const MAX_FAILURES = 5;

/** Takes a turn from its last recorded step to its answer, or to a card that waits for a person. */
export async function runTurn(core: Core, lease: Lease, turn: Turn, stop: AbortSignal): Promise<void> {
  if (isJustWaiting(turn)) return;
  const stretch: Stretch = {
    core,
    lease,
    turn,
    stop,
    draft: '',
    notices: new Map(),
    tools: { tools: [], missing: [] },
    progress: showProgress(core, lease, turn, () => answerSoFar(stretch)),
  };
  try {
    await converse(await begin(stretch));
  } catch (error) {
    if (!(error instanceof UserError || stop.aborted)) throw error;
    await endEarly(stretch, stop.aborted ? 'Stopped.' : (error as UserError).message);
  } finally {
    await stretch.progress.end();
  }
}

function isJustWaiting({ calls, stopped }: Turn): boolean {
  const open = calls.filter((call) => !isSettled(call));
  const waits = open.every((call) => needsPerson(call) && call.card && !hasExpired(call));
  return open.length > 0 && waits && !(stopped && open.some((call) => call.status === 'pending'));
}

/** Checks access anew on every stretch, so that an approval does not outlast its requester's rights. */
async function begin(stretch: Stretch): Promise<Run> {
  const { core, lease, turn } = stretch;
  if (turn.failures >= MAX_FAILURES) throw new UserError('Something went wrong on my side. My log has the cause.');
  const settings = await core.settings.current(lease.settingsVersion);
  const standing = await standingOf(core, settings, { person: turn.message.sender, place: turn.message.place });
  if ('refusal' in standing) throw new UserError(standing.refusal);

  const { name, bot } = botFor(core, settings, turn.bot);
  turn.bot = name;
  stretch.tools = await core.toolbox.toolsOf(bot, settings);
  const run = Object.assign(stretch, { bot, standing });
  if (!turn.context) await gatherContext(run);
  return run;
}

/** The agent's loop: settle the calls that were asked for, ask the model, record its step, and go round again. */
async function converse(run: Run): Promise<void> {
  const { turn, bot } = run;
  for (;;) {
    run.stop.throwIfAborted();
    await settleCalls(run);
    run.stop.throwIfAborted();
    if (!turn.calls.every(isSettled)) return waitForPeople(run);
    await deliverOutbox(run.core, run.lease);

    if (turn.message.call && turn.calls[0]) return finish(run, directAnswer(turn.calls[0]));
    if (wasTakenBack(turn)) return finish(run);
    if (turn.steps.length >= bot.maxSteps) {
      throw new UserError(`I stopped after ${bot.maxSteps} steps without finishing. Tell me if I should go on.`);
    }

    const step: Step = turn.message.call ? directStep(run, turn.message.call) : await respond(run);
    turn.steps.push(step);
    run.draft = '';
    if (toolCallsOf(step).length === 0)
      return finish(run, textOf(step).trim() ? undefined : 'The model gave no answer.');
    await recordCalls(run);
  }
}

/** A later turn withdrew all that this one waited for, and has told the person so. */
function wasTakenBack({ calls, steps }: Turn): boolean {
  const asked = calls.filter((call) => call.step === steps.length - 1 && call.card);
  return asked.length > 0 && asked.every((call) => call.status === 'withdrawn' && call.result === TAKEN_BACK);
}

/** Ends a turn that cannot go on, with the reason. A call that may have run still gets its card first. */
async function endEarly(stretch: Stretch, reason: string): Promise<void> {
  const { turn } = stretch;
  await closeCalls(stretch, reason);
  if (!turn.calls.every(isSettled)) return waitForPeople(stretch);
  // Someone with no access who did not even address the bot needs no reply.
  const unasked = !turn.bot && turn.message.addressedTo !== 'bot' && !stretch.stop.aborted;
  await finish(stretch, unasked ? undefined : sentenceToMarkdown(reason));
}
