import { z } from 'zod';
import { moveCallAndWake } from '../../approvals/moves.ts';
import { isRequester } from '../../approvals/votes.ts';
import { builtIn } from '../built-in.ts';
import { visibleCalls } from '../memory.ts';
import type { Run } from '../run.ts';

export const TAKEN_BACK = 'Its requester took it back.';

const ownRequests = (run: Run) =>
  visibleCalls(run).filter(
    (call) => call.status === 'pending' && isRequester(run.settings, call, run.turn.message.sender.id),
  );

export const withdrawRequest = builtIn({
  name: 'withdraw_request',
  description:
    'Withdraws a request that is waiting for approval. Use it when the person cancels or changes that request.',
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
