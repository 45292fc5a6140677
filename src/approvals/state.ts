import type { Settings } from '../settings/schema.ts';
import { cut } from '../support/text.ts';
import { utcMinute } from '../support/time.ts';
import type { NamedCall } from './find-calls.ts';
import { currentVotes, tally } from './votes.ts';

const MAX_NAME = 40;
const MAX_LIST = 90;

/** `group:finance` reads as `finance`. */
export const describeApprovers = (approvers: string[]): string =>
  approvers.map((approver) => approver.replace(/^group:/, '')).join(', ');

/** Who decided and what really happened, in a sentence or two. With `inFull` off, it is only what happened. */
export function describeState(settings: Settings, call: NamedCall, inFull = true): string {
  const votes = currentVotes(call);
  const voters = cut(
    votes.map(({ name, permission }) => (permission ? `${name}'s standing permission` : name)).join(' and '),
    MAX_LIST,
  );
  const approved = inFull && voters ? `Approved by ${voters}. ` : '';
  const soFar = approved && `${approved}That is ${tally(settings, votes)} of ${call.approval.quorum} on one platform. `;
  const why = inFull && call.account !== 'personal' ? (call.result ?? '') : '';

  switch (call.status) {
    case 'pending':
      return inFull ? soFar + describeRequest(call) : 'Waiting for approval, which is asked elsewhere.';
    case 'approved':
    case 'running':
      return `${approved}Running…`;
    case 'waiting':
      return `${approved}${call.need?.note ?? 'Running…'}`;
    case 'succeeded':
      return `✅ ${approved}It ran.`;
    case 'failed':
      return `❌ ${approved}It failed${why ? `: ${why}` : '.'}`;
    case 'unknown':
      return `⚠️ This call may have run.${inFull ? ` Check before you retry. ${soFar}${why}` : ''}`;
    case 'dismissed':
      return `⚠️ ${approved}This call may have run, and was not retried. ${why}`;
    case 'denied':
      return `🚫 Denied${inFull ? ` by ${cut(call.deciderName ?? '', MAX_NAME)}` : ''}. It did not run.${why && ` Reason: ${why}`}`;
    case 'expired':
      return '⌛ This request expired. It did not run.';
    case 'withdrawn':
    case 'refused':
      return `Withdrawn. It did not run. ${why}`;
  }
}

function describeRequest({ approval, requester, requesterName, account, expiresAt }: NamedCall): string {
  const { approvers, quorum, editedBy } = approval;
  const name = cut(requesterName, MAX_NAME);
  const named = cut(describeApprovers(approvers), MAX_LIST);
  const who = approvers.join() === requester ? `${name} decides` : `Asked by ${name}. Needs ${quorum} of: ${named}`;
  const whose =
    account && (account === 'personal' ? ` It uses ${name}'s own account.` : ' It uses the shared account.');
  const edited = editedBy ? `Edited by ${cut(editedBy, MAX_NAME)}. ` : '';
  return `${edited}${who}, until ${utcMinute(expiresAt ?? 0)}.${whose ?? ''}`;
}
