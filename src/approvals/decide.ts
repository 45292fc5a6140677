import { standingOf } from '../access/standing.ts';
import type { Action, ActionContext } from '../commands/action.ts';
import { say } from '../commands/reply.ts';
import { codeBlock, escapeMarkdown } from '../markdown/escape.ts';
import type { CallStatus } from '../store/generated/enums.ts';
import { UserError } from '../support/errors.ts';
import { cut } from '../support/text.ts';
import { reveal } from './arguments.ts';
import { hasExpired } from './call.ts';
import { editionOf } from './card.ts';
import { callsOnCard, findCall, type NamedCall } from './find-calls.ts';
import { type Move, moveCallAndWake } from './moves.ts';
import { callInNeed } from './needs.ts';
import { describeApprovers, describeState } from './state.ts';
import { currentVotes, isRequester, mayApprove, tally } from './votes.ts';

const MAX_REASON = 2000;
const MAX_ARGUMENTS_IN_A_MESSAGE = 1800;
const GONE = 'I do not know this request any more.';

/** The call that a button names, if this person may approve it. Its requester may always look at it or turn it down. */
export async function callFor(context: ActionContext, id: string | undefined, to: 'approve' | 'decline') {
  const { core, settings, person } = context;
  const call = await findCall(core.database, id ?? '');
  if (!call) throw new UserError(GONE);
  const own = isRequester(settings, call, person.id);
  if ((own && to === 'decline') || (await mayApprove(context, call, call.approval, person.id))) return call;

  const { approvers } = call.approval;
  if (approvers.join() === call.requester) throw new UserError(`Only ${call.requesterName} can decide this.`);
  const who = approvers.join() === 'admins' ? 'an Errand admin' : describeApprovers(approvers);
  throw new UserError(`Only ${who} can decide this${own ? ', and not on their own request' : ''}.`);
}

/** Refuses, with what became of the call, unless it still stands as the card showed it. */
export function requireStanding(
  { settings, person }: ActionContext,
  call: NamedCall,
  status: CallStatus,
  round: unknown,
) {
  if (call.status === status && hasExpired(call)) throw new UserError('This request expired, so nothing was done.');
  if (call.status === status && call.round === Number(round)) return;
  if (call.status === status)
    throw new UserError('This request has changed since that card was shown. Look at it again.');
  const inFull = call.approval.here || !isRequester(settings, call, person.id);
  throw new UserError(`This was already decided. ${describeState(settings, call, inFull)}`);
}

/** Makes the move that `moveFor` gives. If another click got in first, it looks at the call again. */
export async function decide(
  context: ActionContext,
  [id, round]: (string | number | undefined)[],
  { from, to }: { from: CallStatus; to: 'approve' | 'decline' },
  moveFor: (call: NamedCall, name: string) => Move | Promise<Move>,
): Promise<NamedCall> {
  for (;;) {
    const call = await callFor(context, String(id), to);
    requireStanding(context, call, from, round);
    const { revision } = call;
    if (await moveCallAndWake(context.core, call, await moveFor(call, await nameOf(context, call)))) return call;
    // With no other click in between, it was the database's clock that said no.
    if ((await findCall(context.core.database, call.id))?.revision === revision) {
      throw new UserError('This request expired, so nothing was done.');
    }
  }
}

async function nameOf(context: ActionContext, call: NamedCall): Promise<string> {
  const { core, settings, person } = context;
  if (person.id === call.requester) return call.requesterName;
  const standing = await standingOf(core, settings, context).catch(() => undefined);
  return (standing && 'name' in standing ? standing.name : undefined) ?? person.name ?? person.id;
}

const decidedBy = ({ person }: ActionContext, name: string) => ({
  decidedBy: person.id,
  deciderName: name,
  decidedAt: new Date().toISOString(),
});

/** Adds this person's approval. The call is approved by the click that completes its quorum. */
export const vote = (
  context: ActionContext,
  parameters: (string | number | undefined)[],
  from: 'pending' | 'unknown',
) =>
  decide(context, parameters, { from, to: 'approve' }, (call, name) => {
    const { person, settings } = context;
    const earlier = currentVotes(call);
    if (earlier.some((one) => one.person === person.id))
      throw new UserError('You have approved this already. It needs someone else too.');
    const own = { person: person.id, name, at: new Date().toISOString(), attempt: call.attempts };
    const votes = [...call.votes, own];
    const isEnough = tally(settings, [...earlier, own]) >= call.approval.quorum;
    return isEnough ? { status: 'approved', votes, ...decidedBy(context, name) } : { status: from, votes };
  });

const voteButton =
  (from: 'pending' | 'unknown'): Action =>
  async (context, parameters) =>
    (await vote(context, parameters, from)).status === from ? say('Your approval is recorded. It needs more.') : {};

const approveAll: Action = async (context, [card = '', edition]) => {
  const calls = await callsOnCard(context.core.database, card);
  const pending = calls.filter((call) => call.status === 'pending');
  if (pending.length === 0) throw new UserError(calls.length > 0 ? 'These were already decided.' : GONE);
  for (const call of pending) await callFor(context, call.id, 'approve');
  if (editionOf(calls) !== Number(edition)) throw new UserError('This card has changed. Look at it again.');
  const unvoted = pending.filter((call) => !currentVotes(call).some(({ person }) => person === context.person.id));
  for (const { id, round } of unvoted.length > 0 ? unvoted : pending) await vote(context, [id, round], 'pending');
  return {};
};

const deny: Action = async (context, parameters) => {
  const result = cut(String(context.values?.reason ?? ''), MAX_REASON);
  await decide(context, parameters, { from: 'pending', to: 'decline' }, (_call, name) => ({
    status: 'denied',
    result,
    ...decidedBy(context, name),
  }));
  return {};
};

const withdraw: Action = async (context, parameters) => {
  await decide(context, parameters, { from: 'pending', to: 'decline' }, (_call, name) => ({
    status: 'withdrawn',
    result: `${name} withdrew it.`,
  }));
  return {};
};

const declineWithReason: Action = async (context, [id, round]) => {
  requireStanding(context, await callFor(context, id, 'decline'), 'pending', round);
  const fields = [{ name: 'reason', label: 'Reason', type: 'paragraph' } as const];
  return { form: { action: `deny:${id}:${round}`, title: 'Deny this call', submitLabel: 'Deny', fields } };
};

/** Leaves on record who approved the attempt that may have run. */
const dismiss: Action = async (context, parameters) => {
  await decide(context, parameters, { from: 'unknown', to: 'decline' }, (call, name) => ({
    status: 'dismissed',
    result: `Dismissed by ${name}.`,
    votes: call.votes.filter(({ attempt }) => attempt < call.attempts),
  }));
  return {};
};

/** A call that is still open at its server goes on with no answer. Any other ends here. */
const cancel: Action = async (context, parameters) => {
  const call = await callInNeed(context, parameters);
  const move: Move = call.need.held
    ? { status: 'running' }
    : { status: 'withdrawn', result: 'Its requester cancelled it.' };
  if (await moveCallAndWake(context.core, call, move)) return {};
  throw new UserError('This request is no longer waiting for that.');
};

const showArguments: Action = async (context, [id]) => {
  const call = await callFor(context, id, 'decline');
  const json = reveal(JSON.stringify(call.arguments, null, 2));
  if (json.length <= MAX_ARGUMENTS_IN_A_MESSAGE) return { markdown: codeBlock(json, 'json') };
  return {
    markdown: `The arguments of ${escapeMarkdown(call.tool)}, in full.`,
    file: { name: 'arguments.json', mediaType: 'application/json', data: Buffer.from(json) },
  };
};

/** What the buttons of a confirmation card do. */
export const decisionActions: Record<string, Action> = {
  approve: voteButton('pending'),
  retry: voteButton('unknown'),
  'approve-all': approveAll,
  deny,
  withdraw,
  decline: declineWithReason,
  dismiss,
  cancel,
  arguments: showArguments,
};
