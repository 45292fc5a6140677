import type { LanguageModelV3ToolCallPart } from '@ai-sdk/provider';
import { identityOf } from '../access/people.ts';
import { type Call, mayHaveRun } from '../approvals/call.ts';
import { afterMove } from '../approvals/moves.ts';
import { voteByPermission } from '../approvals/permissions.ts';
import { saveTurn } from '../conversation/save-turn.ts';
import { toolCallsOf } from '../conversation/turn.ts';
import { callLimits, take } from '../limits/limits.ts';
import { clean } from '../store/clean.ts';
import { isObject } from '../support/json.ts';
import { allEnded } from '../support/promises.ts';
import { randomToken } from '../support/token.ts';
import { splitToolId } from '../tools/ids.ts';
import type { Tool } from '../tools/tool.ts';
import { dispatch, expiryOf } from './dispatch.ts';
import { callableTools } from './offer.ts';
import { ruleOn, sameCalls } from './ruling.ts';
import type { Run } from './run.ts';

const MAX_CALLS_PER_STEP = 32;

/** Records the latest step with a row for each of its calls, and then runs those that need nobody's approval. */
export async function recordCalls(run: Run): Promise<void> {
  const { turn } = run;
  const callable = callableTools(run);
  const parts = toolCallsOf(turn.steps.at(-1) ?? []);
  const tools = parts.map((part) => callable.find(({ offer }) => offer.name === part.toolName));
  const calls = await Promise.all(parts.map((part, position) => prepare(run, part, position, tools[position])));
  turn.calls.push(...calls);
  if (calls.some((call) => isPersonalInPublic(run, call))) turn.privacy = 'private';
  // The start of a call is on record before the call goes out.
  await saveTurn(run.lease, turn, { calls });
  await allEnded(
    calls.map((call, position) => call.status === 'running' && dispatch(run, call, tools[position] as Tool)),
  );
}

/** An unknown tool, bad arguments or a refusal becomes a result that the model can read. Nobody is asked about those. */
async function prepare(
  run: Run,
  part: LanguageModelV3ToolCallPart,
  position: number,
  tool: Tool | undefined,
): Promise<Call> {
  const call = blankCall(run, position, tool, part.toolName);
  const refused = (result: string) => afterMove(call, { status: 'refused', result });
  const { input } = part;
  // Providers refuse a history in which a call's input is not an object.
  if (!isObject(input)) part.input = {};

  if (position >= MAX_CALLS_PER_STEP) return refused(`Make at most ${MAX_CALLS_PER_STEP} calls at a time.`);
  if (!tool) return refused('There is no such tool.');
  if (!isObject(input)) return refused('The arguments are not a JSON object.');
  // Cleaned first, so that the arguments checked, shown and sent are the same.
  call.arguments = clean(input);
  const checked = tool.check(call.arguments);
  if ('problem' in checked) return refused(`The arguments are not valid: ${checked.problem}`);
  call.arguments = checked.args;

  const earlier = sameCalls(run, call);
  const isOwn = ({ requester }: Call) =>
    identityOf(run.settings, requester) === identityOf(run.settings, call.requester);
  if (earlier.some((same) => same.status === 'pending' && isOwn(same))) {
    return refused('This very call is already waiting for approval on an earlier card.');
  }
  const ruling = ruleOn(run, call, tool);
  if (ruling.verdict === 'refuse') return refused(ruling.why);
  call.approval = ruling.approval;

  const overLimit = await take(run.core, callLimits(run.settings, run.lease.conversation));
  if (overLimit) {
    run.limitReached = Promise.resolve(overLimit);
    return refused(overLimit);
  }
  if (ruling.verdict === 'run') return afterMove(call, { status: 'running' });

  const needsFreshEyes = tool.unreviewed || earlier.some(mayHaveRun);
  const vote = needsFreshEyes ? undefined : await voteByPermission(run, call, run.lease.conversation);
  if (!vote) return afterMove(call, { status: 'pending', expiresAt: expiryOf(run) });
  return afterMove(call, {
    status: 'running',
    votes: [vote],
    decidedBy: vote.person,
    deciderName: vote.name,
    decidedAt: vote.at,
  });
}

function isPersonalInPublic({ settings, turn, standing }: Run, call: Call): boolean {
  if (call.account !== 'personal' || call.status === 'refused' || !turn.message.place.space) return false;
  const shared = settings.servers[splitToolId(call.tool).server]?.shareResults ?? false;
  return Array.isArray(shared) ? !shared.some((channel) => standing.places.includes(channel)) : !shared;
}

const blankCall = ({ turn, botName }: Run, position: number, tool: Tool | undefined, askedName: string): Call => ({
  id: randomToken(),
  turnId: turn.id,
  channel: turn.message.place.channel,
  step: turn.steps.length - 1,
  position,
  requester: turn.message.sender.id,
  bot: botName,
  tool: tool?.id ?? askedName,
  fingerprint: tool?.fingerprint ?? null,
  account: tool?.account ?? null,
  arguments: {},
  status: 'pending',
  approval: { approvers: [], quorum: 1, requesterCounts: false, here: true, copies: [] },
  votes: [],
  need: null,
  revision: 0,
  round: 0,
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
