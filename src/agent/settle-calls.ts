import { peopleIn } from '../access/people.ts';
import { backupAt, type Call, hasExpired, isOut, needsPerson, waitsForBot } from '../approvals/call.ts';
import { type Move, moveCall } from '../approvals/moves.ts';
import { isApproved } from '../approvals/votes.ts';
import { allEnded } from '../support/promises.ts';
import type { Tool } from '../tools/tool.ts';
import { dispatch, expiryOf } from './dispatch.ts';
import { childOf } from './memory.ts';
import { callableTools } from './offer.ts';
import { ruleOn } from './ruling.ts';
import type { Run, Stretch } from './run.ts';

/** For an approval that no worker got to, as when its terminal was closed. */
const APPROVAL_LASTS_MS = 24 * 3_600_000;
const INTERRUPTED = 'Errand was interrupted before the result came back.';

/** Takes each of the turn's calls as far as it can go without a person. */
export const settleCalls = (run: Run) => allEnded(run.turn.calls.map((call) => settle(run, call)));

async function settle(run: Run, call: Call): Promise<unknown> {
  // A call that is found out at its server was sent by a worker that is gone.
  const wasInterrupted = isOut(call);
  if (needsPerson(call) && !wasInterrupted) return passTime(run, call);
  if (!wasInterrupted && call.status !== 'approved' && !waitsForBot(call)) return;
  if (waitsForBot(call) && run.handedOver.has(call.id)) return;

  const tool = callableTools(run).find(({ id }) => id === call.tool);
  const objection = await objectionTo(run, call, tool);
  const isRepeatable = !objection && tool?.settings.readOnly && !tool.unreviewed && !call.need?.held;
  if (wasInterrupted && !isRepeatable) return close(run, call, objection ?? INTERRUPTED);
  if (objection || !tool) return close(run, call, objection ?? '');
  if (await moveCall(run.lease, call, { status: 'running' })) await dispatch(run, call, tool);
}

/** An approval covers the tool as it was shown, and holds only if the rules and people's rights as they are now agree. */
async function objectionTo(run: Run, call: Call, tool: Tool | undefined): Promise<string | undefined> {
  if (!tool) return 'The tool is no longer available.';
  if (tool.fingerprint !== call.fingerprint) return 'The tool has changed since this was asked.';
  const waitedMs = call.attempts === 0 && call.decidedAt ? Date.now() - Date.parse(call.decidedAt) : 0;
  if (waitedMs > APPROVAL_LASTS_MS) return 'It was approved too long ago to start now.';
  const ruling = ruleOn(run, call, tool);
  if (ruling.verdict === 'refuse') return ruling.why;
  if (ruling.verdict === 'run' || (await isApproved(run, call, ruling.approval))) return undefined;
  return 'The rules or the approvers have changed, and it lacks the approval that it now needs.';
}

/** Expires a call that nobody answered, or calls in its backup approvers. */
async function passTime({ lease, settings }: Stretch, call: Call): Promise<unknown> {
  if (hasExpired(call)) return moveCall(lease, call, { status: call.status === 'unknown' ? 'dismissed' : 'expired' });
  const { backup, approvers, copies } = call.approval;
  if (!backup || backupAt(call) > Date.now()) return;
  const approval = {
    ...call.approval,
    backup: undefined,
    approvers: [...new Set([...approvers, ...backup.approvers])],
    copies: [...copies, ...peopleIn(settings, backup.approvers).map((direct) => ({ direct }))],
  };
  return moveCall(lease, call, { status: 'pending', approval });
}

/** For a turn that ends early: nothing more is started, and nothing is left as if it were running. */
export const closeCalls = (stretch: Stretch, reason: string) =>
  allEnded(stretch.turn.calls.map((call) => close(stretch, call, reason)));

async function close(stretch: Stretch, call: Call, reason: string): Promise<unknown> {
  const child = childOf(stretch, call);
  if (child?.status === 'open') {
    child.stopped = true;
    await stretch.runChild(child, AbortSignal.abort());
  }
  const move = endingOf(stretch, call, reason, child?.status);
  return move ? moveCall(stretch.lease, call, move) : call.status === 'unknown' && passTime(stretch, call);
}

function endingOf(stretch: Stretch, call: Call, result: string, child: string | undefined): Move | undefined {
  // A hand-off changes nothing itself. Its delegate's own calls have their own cards.
  if (child && (call.status === 'running' || call.status === 'waiting')) {
    return child === 'open' ? { status: 'waiting' } : { status: 'failed', result };
  }
  if (isOut(call)) return { status: 'unknown', result: INTERRUPTED, expiresAt: expiryOf(stretch) };
  if (call.status !== 'pending' && call.status !== 'approved' && call.status !== 'waiting') return undefined;
  return { status: 'withdrawn', result };
}
