import { isAdmin } from '../access/standing.ts';
import type { Reply } from '../channel/content.ts';
import type { Action, ActionContext } from '../commands/action.ts';
import { codeBlock, escapeMarkdown } from '../markdown/escape.ts';
import type { CallStatus } from '../store/generated/enums.ts';
import { UserError } from '../support/errors.ts';
import { cut } from '../support/text.ts';
import { reveal } from './arguments.ts';
import { hasExpired } from './call.ts';
import { describeState } from './card.ts';
import { callsOnCard, findCall, type NamedCall } from './find-calls.ts';
import { moveCallAndWake } from './moves.ts';

const MAX_REASON = 2000;
const MAX_ARGUMENTS_IN_A_MESSAGE = 1800;
const GONE = 'I do not know this request any more.';

type Choice = { from: CallStatus; to: CallStatus; reason?: string };

/** The call that a button names, if this person may decide it. Its requester may always look at it or turn it down. */
async function callFor(context: ActionContext, id: string | undefined, grants: boolean): Promise<NamedCall> {
  const call = await findCall(context.core.database, id ?? '');
  if (!call) throw new UserError(GONE);
  checkRights(context, call, grants);
  return call;
}

function checkRights({ core, settings, person }: ActionContext, call: NamedCall, grants: boolean) {
  const isRequester = person.id === call.requester;
  if (call.deciders === 'requester' && !isRequester) throw new UserError(`Only ${call.requesterName} can decide this.`);
  if (call.deciders === 'admins' && !isAdmin(core, settings, person.id) && (grants || !isRequester)) {
    throw new UserError('Only an Errand admin can decide this.');
  }
}

/** Records the choice if the call still stands as the card showed it. Otherwise says what became of it. */
async function choose({ core, person }: ActionContext, call: NamedCall, attempts: number, choice: Choice) {
  const stands = call.status === choice.from && call.attempts === attempts;
  if (stands && hasExpired(call)) throw new UserError('This request expired, so nothing was done.');
  const deciderName = person.id === call.requester ? call.requesterName : (person.name ?? person.id);
  const decision = {
    decidedBy: person.id,
    deciderName,
    decidedAt: new Date().toISOString(),
    result: choice.reason ?? null,
  };
  // A dismissal leaves on record who approved the attempt that may have run.
  const move = {
    status: choice.to,
    ...(choice.to === 'dismissed' ? { result: `Dismissed by ${deciderName}.` } : decision),
  };
  if (stands && (await moveCallAndWake(core, call, move))) return;
  throw new UserError(`This was already decided. ${describeState((await findCall(core.database, call.id)) ?? call)}`);
}

const button =
  (choice: Choice): Action =>
  async (context, [id, attempts]) => {
    await choose(context, await callFor(context, id, choice.to === 'approved'), Number(attempts), choice);
    return {};
  };

const approveAll: Action = async (context, [card]) => {
  const calls = await callsOnCard(context.core.database, card ?? '');
  for (const call of calls) checkRights(context, call, true);
  const pending = calls.filter((call) => call.status === 'pending');
  if (pending.length === 0) throw new UserError(calls.length > 0 ? 'These were already decided.' : GONE);
  for (const call of pending) await choose(context, call, call.attempts, { from: 'pending', to: 'approved' });
  return {};
};

const declineWithReason: Action = async (context, [id, attempts]) => {
  const call = await callFor(context, id, false);
  if (!context.values && call.status === 'pending') {
    const fields = [{ name: 'reason', label: 'Reason', type: 'paragraph' } as const];
    return { form: { action: `decline:${id}:${attempts}`, title: 'Deny this call', submitLabel: 'Deny', fields } };
  }
  const reason = cut(String(context.values?.reason ?? ''), MAX_REASON);
  await choose(context, call, Number(attempts), { from: 'pending', to: 'denied', reason });
  return {};
};

const showArguments: Action = async (context, [id]): Promise<Reply> => {
  const call = await callFor(context, id, false);
  const json = reveal(JSON.stringify(call.arguments, null, 2));
  if (json.length <= MAX_ARGUMENTS_IN_A_MESSAGE) return { markdown: codeBlock(json, 'json') };
  return {
    markdown: `The arguments of ${escapeMarkdown(call.tool)}, in full.`,
    file: { name: 'arguments.json', mediaType: 'application/json', data: Buffer.from(json) },
  };
};

/** What the buttons of a confirmation card do. */
export const approvalActions: Record<string, Action> = {
  approve: button({ from: 'pending', to: 'approved' }),
  deny: button({ from: 'pending', to: 'denied' }),
  retry: button({ from: 'unknown', to: 'approved' }),
  dismiss: button({ from: 'unknown', to: 'dismissed' }),
  'approve-all': approveAll,
  decline: declineWithReason,
  arguments: showArguments,
};
