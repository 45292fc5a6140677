import type { LanguageModelV3ToolCallPart } from '@ai-sdk/provider';
import type { Call } from '../approvals/call.ts';
import { afterMove, type Move } from '../approvals/moves.ts';
import { saveTurn } from '../conversation/save-turn.ts';
import { toolCallsOf } from '../conversation/turn.ts';
import { clean } from '../store/clean.ts';
import { isObject } from '../support/json.ts';
import { allEnded } from '../support/promises.ts';
import { randomToken } from '../support/token.ts';
import type { Tool } from '../tools/tool.ts';
import { callableTools } from './offer.ts';
import { ruleOn, sameCalls } from './ruling.ts';
import type { Run } from './run.ts';
import { dispatch, expiryOf } from './settle-calls.ts';

const MAX_CALLS_PER_STEP = 32;

/** Records the latest step with a row for each of its calls, and then runs those that need nobody's approval. */
export async function recordCalls(run: Run): Promise<void> {
  const { turn } = run;
  const tools = callableTools(run);
  const fresh = toolCallsOf(turn.steps.at(-1) ?? []).map((part, position) => {
    const tool = tools.find(({ offer }) => offer.name === part.toolName);
    const call = prepare(run, part, position, tool);
    turn.calls.push(call);
    return { call, tool };
  });
  // The start of a call is on record before the call goes out.
  await saveTurn(run.lease, turn, { calls: fresh.map(({ call }) => call) });
  await allEnded(fresh.map(({ call, tool }) => tool && call.status === 'running' && dispatch(run, call, tool)));
}

/** An unknown tool, bad arguments or a refusal becomes a result that the model can read. Nobody is asked about those. */
function prepare(run: Run, part: LanguageModelV3ToolCallPart, position: number, tool: Tool | undefined): Call {
  const call = blankCall(run, position, tool, part.toolName);
  const refused = (result: string) => afterMove(call, { status: 'refused', result });

  if (position >= MAX_CALLS_PER_STEP) return refused(`Make at most ${MAX_CALLS_PER_STEP} calls at a time.`);
  if (!tool) return refused('There is no such tool.');
  if (!isObject(part.input)) {
    part.input = {};
    return refused('The arguments are not a JSON object.');
  }
  // Cleaned first, so that the arguments checked, shown and sent are the same.
  call.arguments = clean(part.input);
  const checked = tool.check(call.arguments);
  if ('problem' in checked) return refused(`The arguments are not valid: ${checked.problem}`);
  call.arguments = checked.args;

  if (
    sameCalls(run, call).some((same) => same.status === 'pending' && same.requester === call.requester && same.card)
  ) {
    return refused('This very call is already waiting for approval on an earlier card.');
  }
  const ruling = ruleOn(run, call, tool);
  if (ruling.verdict === 'refuse') return refused(ruling.reason);
  const move: Move = ruling.verdict === 'run' ? { status: 'running' } : { status: 'pending', expiresAt: expiryOf(run) };
  return afterMove({ ...call, deciders: ruling.deciders }, move);
}

const blankCall = ({ turn }: Run, position: number, tool: Tool | undefined, askedName: string): Call => ({
  id: randomToken(),
  turnId: turn.id,
  step: turn.steps.length - 1,
  position,
  requester: turn.message.sender.id,
  bot: turn.bot ?? '',
  tool: tool?.id ?? askedName,
  fingerprint: tool?.fingerprint ?? null,
  account: tool?.account ?? null,
  arguments: {},
  status: 'pending',
  deciders: 'requester',
  card: null,
  attempts: 0,
  decidedBy: null,
  deciderName: null,
  result: null,
  files: 0,
  createdAt: new Date().toISOString(),
  expiresAt: null,
  decidedAt: null,
  startedAt: null,
  finishedAt: null,
});
