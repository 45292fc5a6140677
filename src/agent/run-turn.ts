import { deadlineOf, isOut, isSettled, needsPerson, waitsForBot } from '../approvals/call.ts';
import { deliverOutbox } from '../channel/deliver.ts';
import { showProgress } from '../channel/progress.ts';
import { runCommand } from '../commands/run-command.ts';
import type { Lease } from '../conversation/lease.ts';
import { type Turn, textOf, toolCallsOf } from '../conversation/turn.ts';
import type { Core } from '../core.ts';
import { sentenceToMarkdown } from '../markdown/sentence.ts';
import { statement } from '../store/database.ts';
import { UserError } from '../support/errors.ts';
import { counted } from '../support/text.ts';
import { begin } from './begin.ts';
import { passagesAsAnswer, sourcesOf } from './citations.ts';
import { directAnswer, directStep } from './direct.ts';
import { childOf } from './memory.ts';
import { NoModel } from './models.ts';
import { recordCalls } from './record-calls.ts';
import { respond } from './respond.ts';
import type { Run, Stretch } from './run.ts';
import { closeCalls, settleCalls } from './settle-calls.ts';
import { finish, progressOf, waitForPeople } from './speak.ts';
import { TAKEN_BACK } from './tools/requests.ts';

const MAX_FAILURES = 5;

/** Takes a turn from its last recorded step to its answer, or to a card that waits for a person. */
export async function runTurn(core: Core, lease: Lease, turn: Turn, stop: AbortSignal): Promise<void> {
  if (isJustWaiting(lease, turn)) return;
  const stretch: Stretch = {
    core,
    lease,
    turn,
    stop,
    settings: await core.settings.current(lease.settingsVersion),
    draft: '',
    notices: new Map(),
    handedOver: new Set(),
    tools: { tools: [], missing: [] },
    progress: showProgress(core, lease, turn, () => progressOf(stretch)),
    runChild: (child, stopChild) => runTurn(core, lease, child, stopChild),
  };
  try {
    if (turn.failures >= MAX_FAILURES) throw new UserError('Something went wrong on my side. My log has the cause.');
    await (turn.message.command ? obey(stretch, turn.message.command) : converse(await begin(stretch)));
  } catch (error) {
    const passages = error instanceof NoModel && passagesAsAnswer(turn);
    if (passages) await finish(stretch, passages);
    else if (stop.aborted) await endEarly(stretch, 'Stopped.');
    else if (error instanceof UserError) await endEarly(stretch, error.message);
    else throw error;
  } finally {
    await stretch.progress.end();
  }
}

/** Nothing has happened to the turn's calls since it last looked at them. */
export function isJustWaiting(lease: Lease, turn: Turn): boolean {
  const open = turn.calls.filter((call) => !isSettled(call));
  const waits = open.every((call) => {
    const child = waitsForBot(call) && childOf({ lease }, call);
    if (child) return isJustWaiting(lease, child);
    const isCalledOff = turn.stopped && call.status !== 'unknown';
    return needsPerson(call) && call.card && !isOut(call) && !isCalledOff && deadlineOf(call) > Date.now();
  });
  return open.length > 0 && waits;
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
      throw new UserError(
        `I stopped after ${counted(bot.maxSteps, 'step')} without finishing. Tell me if I should go on.`,
      );
    }

    const step = turn.message.call ? directStep(run, turn.message.call) : await respond(run);
    turn.steps.push(step);
    run.draft = '';
    if (toolCallsOf(step).length > 0) await recordCalls(run);
    else if (textOf(step).trim()) return finish(run, bot.includeSources ? sourcesOf(turn) : undefined);
    else throw new UserError('The model gave no answer.');
  }
}

/** A later turn withdrew all that this one waited for, and has told the person so. */
function wasTakenBack({ calls, steps }: Turn): boolean {
  const asked = calls.filter((call) => call.step === steps.length - 1 && call.card);
  return asked.length > 0 && asked.every((call) => call.status === 'withdrawn' && call.result === TAKEN_BACK);
}

/** A command that was said as a message, where slash commands cannot be typed. It may change the conversation itself. */
async function obey(stretch: Stretch, text: string): Promise<void> {
  const { id, sender: person, place, attachments } = stretch.turn.message;
  const reply = await runCommand(stretch.core, { id, person, place, text, attachment: attachments?.[0] });
  await finish(stretch, reply.markdown);
  stretch.lease.outdated = true;
}

/** Ends a turn that cannot go on, with the reason. A call that may have run still gets its card first. */
async function endEarly(stretch: Stretch, reason: string): Promise<void> {
  const { turn } = stretch;
  await closeCalls(stretch, reason);
  if (!turn.calls.every(isSettled)) return waitForPeople(stretch);
  turn.problem = reason;
  await finish(stretch, sentenceToMarkdown(reason), { aloud: !(await isStoppedWithAnother(stretch)) });
}

// A command is obeyed all the same, and a turn whose call went out may have to wait for Retry or Dismiss.
const ALSO_STOPPED = statement(
  'also-stopped',
  `SELECT FROM "Turn" turn
   WHERE "conversationId" = $1 AND id <> $2 AND requester = $3 AND status = 'open' AND stopped AND NOT message ? 'command'
     AND NOT EXISTS (SELECT FROM "AgentToolExecution" WHERE "turnId" = turn.id AND status IN ('running', 'waiting', 'unknown'))`,
);

/** One "stop" may end several of a person's turns, of which only the last to end says so. */
async function isStoppedWithAnother({ core, lease, turn, stop }: Stretch): Promise<boolean> {
  if (!stop.aborted) return false;
  return (await core.database.run(ALSO_STOPPED, lease.conversation, turn.id, turn.message.sender.id)).length > 0;
}
