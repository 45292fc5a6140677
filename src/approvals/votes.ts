import { identityOf, principalsOf } from '../access/people.ts';
import { type PersonId, platformOf } from '../channel/message.ts';
import type { Core } from '../core.ts';
import type { Settings } from '../settings/schema.ts';
import { type Approval, type Call, needsVotes, type Vote } from './call.ts';

type Context = { core: Core; settings: Settings };

export const isRequester = (settings: Settings, call: Pick<Call, 'requester'>, person: PersonId): boolean =>
  identityOf(settings, person) === identityOf(settings, call.requester);

/** Whether this person's approval of the call counts, going by their rights now. */
export async function mayApprove({ core, settings }: Context, call: Call, approval: Approval, person: PersonId) {
  if (isRequester(settings, call, person) && !approval.requesterCounts) return false;
  const principals = await principalsOf(core, settings, person);
  return approval.approvers.some((approver) => principals.includes(approver));
}

/** A retry is approved anew, so only the votes for the coming attempt count, or else those for the last. */
export function currentVotes(call: Call): Vote[] {
  const attempt = needsVotes(call) ? call.attempts : call.votes.at(-1)?.attempt;
  return call.votes.filter((vote) => vote.attempt === attempt);
}

/** The most people who approved on any one platform, since one person may have an unlinked account on each. */
export function tally(settings: Settings, votes: Vote[]): number {
  const peopleOn = (platform: string) =>
    new Set(
      votes.filter(({ person }) => platformOf(person) === platform).map(({ person }) => identityOf(settings, person)),
    );
  return Math.max(0, ...votes.map(({ person }) => peopleOn(platformOf(person)).size));
}

/** Whether the votes that a call has are enough for `approval`, which may be stricter than the one that it was asked under. */
export async function isApproved(context: Context, call: Call, approval: Approval): Promise<boolean> {
  const counted = [];
  for (const vote of currentVotes(call)) {
    const { backup, approvers } = approval;
    const late = backup && Date.parse(vote.at) >= Date.parse(call.createdAt) + backup.after;
    const then = { ...approval, approvers: late ? [...approvers, ...backup.approvers] : approvers };
    if (await mayApprove(context, call, then, vote.person)) counted.push(vote);
  }
  return tally(context.settings, counted) >= approval.quorum;
}
