import { z } from 'zod';
import { type Call, waitsForBot } from '../../approvals/call.ts';
import { moveCallAndWake } from '../../approvals/moves.ts';
import { isRequester } from '../../approvals/votes.ts';
import { cut } from '../../support/text.ts';
import { builtIn } from '../built-in.ts';
import { childOf, visibleCalls } from '../memory.ts';
import type { Run } from '../run.ts';

export const TAKEN_BACK = 'Its requester took it back.';

/** A hand-off that waits stands for its delegate's calls. */
const throughHandOffs = (run: Run, calls: Call[]): Call[] =>
  calls.flatMap((call) => (waitsForBot(call) ? throughHandOffs(run, childOf(run, call)?.calls ?? []) : call));

const ownRequests = (run: Run) =>
  throughHandOffs(run, visibleCalls(run)).filter(
    (call) => call.status === 'pending' && isRequester(run.settings, call, run.turn.message.sender.id),
  );

/** The history leaves out what delegates did, so their requests are named here. */
function delegatedRequests(run: Run): string[] {
  const delegated = run.lease.turns.flatMap(({ message, calls }) => (message.parent ? calls : []));
  return delegated
    .filter((call) => call.status === 'pending' && ownRequests(run).includes(call))
    .map(
      ({ id, tool, arguments: args }) => `Another bot made request ${id}: ${tool} ${cut(JSON.stringify(args), 200)}`,
    );
}

export const withdrawRequest = builtIn({
  name: 'withdraw_request',
  description: (run) =>
    [
      'Withdraws a request that is waiting for approval. Use it when the person cancels or changes that request.',
      ...delegatedRequests(run),
    ].join('\n'),
  status: 'Withdrawing the earlier request',
  input: z.object({ id: z.string() }),
  isUseful: (run) => ownRequests(run).length > 0,
  async call({ id }, run) {
    const call = ownRequests(run).find((candidate) => candidate.id === id);
    if (!call) return { status: 'failed', text: 'This person has no such request waiting.' };
    return (await moveCallAndWake(run.core, call, { status: 'withdrawn', result: TAKEN_BACK }))
      ? { status: 'succeeded', text: 'Withdrawn. It will not run.' }
      : { status: 'failed', text: 'Too late: someone has just acted on it, and it may be running.' };
  },
});
