import { isDeepStrictEqual } from 'node:util';
import { type Call, mayHaveRun } from '../approvals/call.ts';
import { type Ruling, rule } from '../approvals/policy.ts';
import type { Tool } from '../tools/tool.ts';
import type { Run } from './run.ts';

/** Puts a call to the policy, with the facts of its turn. */
export const ruleOn = (run: Run, call: Call, tool: Tool): Ruling =>
  rule({
    tool,
    args: call.arguments,
    requester: call.requester,
    standing: run.standing,
    place: run.turn.message.place,
    bot: run.bot,
    settings: run.settings,
    repeatsUnknown: sameCalls(run, call).some(mayHaveRun),
    isPrivate: run.turn.privacy !== null && (call.revision === 0 || !call.approval.here),
  });

/** The other calls in this conversation with the same tool and arguments. */
export const sameCalls = ({ lease }: Run, call: Call): Call[] =>
  lease.turns
    .flatMap((turn) => turn.calls)
    .filter(
      (other) => other !== call && other.tool === call.tool && isDeepStrictEqual(other.arguments, call.arguments),
    );
