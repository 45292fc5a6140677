import { identityOf } from '../access/people.ts';
import type { ActionContext } from '../commands/action.ts';
import type { Core } from '../core.ts';
import { UserError } from '../support/errors.ts';
import type { Json } from '../support/json.ts';
import type { Need } from '../tools/tool.ts';
import { findCall, type NamedCall } from './find-calls.ts';
import { moveCallAndWake } from './moves.ts';

/** The waiting call behind a need's button, whose parameters are its id and round. Only its requester gets it. */
export async function callInNeed(
  { core, settings, person }: ActionContext,
  [id = '', round]: string[],
): Promise<NamedCall & { need: Need }> {
  const call = await findCall(core.database, id);
  if (call && identityOf(settings, person.id) !== identityOf(settings, call.requester)) {
    throw new UserError(`Only ${call.requesterName} can do this.`);
  }
  if (call?.status !== 'waiting' || !call.need || call.round !== Number(round)) {
    throw new UserError('This request is no longer waiting for that.');
  }
  return { ...call, need: call.need };
}

/** Lets a waiting call go on, with `answer` for its tool. False if it no longer waits in that round. */
export async function meetNeed(core: Core, id: string, round: number, answer: Json): Promise<boolean> {
  const call = await findCall(core.database, id);
  if (call?.status !== 'waiting' || !call.need || call.round !== round) return false;
  return moveCallAndWake(core, call, {
    status: call.need.held ? 'running' : 'approved',
    need: { ...call.need, answer },
  });
}
