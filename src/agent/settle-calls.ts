import { type Call, hasExpired, needsPerson } from '../approvals/call.ts';
import { type Move, moveCall, moveCallAndWake } from '../approvals/moves.ts';
import type { FileContent } from '../channel/content.ts';
import { LeaseLost } from '../conversation/lease.ts';
import { DEFAULT_BOT } from '../settings/schema.ts';
import { cleanText } from '../store/clean.ts';
import { allEnded } from '../support/promises.ts';
import { backOffMs, pause } from '../support/time.ts';
import type { Tool } from '../tools/tool.ts';
import { callableTools } from './offer.ts';
import { ruleOn } from './ruling.ts';
import type { Run, Stretch } from './run.ts';

const INTERRUPTED = 'Errand was interrupted before the result came back.';
/** About a minute, for a database that is restarting. */
const TRIES_TO_RECORD = 20;

export const expiryOf = ({ bot = DEFAULT_BOT }: Partial<Run>): string =>
  new Date(Date.now() + bot.approvalsExpireAfter).toISOString();

/** Takes each of the turn's calls as far as it can go without a person. */
export const settleCalls = (run: Run) => allEnded(run.turn.calls.map((call) => settle(run, call)));

async function settle(run: Run, call: Call): Promise<unknown> {
  if (needsPerson(call)) return expireIfDue(run, call);
  if (call.status !== 'approved' && call.status !== 'running') return;

  const { lease } = run;
  const tool = callableTools(run).find(({ id }) => id === call.tool);
  const objection = objectionTo(run, call, tool);
  // A call that is found running was started by a worker that is gone.
  if (call.status === 'running' && (objection || !tool?.settings.readOnly)) return markUnknown(run, call, INTERRUPTED);
  if (objection || !tool) return moveCall(lease, call, takenBack(call, objection ?? ''));
  if (await moveCall(lease, call, { status: 'running' })) await dispatch(run, call, tool);
}

/** An approval covers the tool as it was shown, for a requester who may still use it. */
function objectionTo(run: Run, call: Call, tool: Tool | undefined): string | undefined {
  if (!tool) return 'The tool is no longer available.';
  if (tool.fingerprint !== call.fingerprint) return 'The tool has changed since this was asked.';
  const ruling = ruleOn(run, call, tool);
  if (ruling.verdict === 'refuse') return ruling.reason;
  return ruling.deciders === 'admins' && call.deciders === 'requester' ? 'It now needs an admin.' : undefined;
}

/** For a turn that ends early: nothing more is started, and nothing is left as if it were running. */
export const closeCalls = (stretch: Stretch, reason: string) =>
  allEnded(
    stretch.turn.calls.map(async (call) => {
      if (call.status === 'running') await markUnknown(stretch, call, INTERRUPTED);
      else if (call.status === 'unknown') await expireIfDue(stretch, call);
      else if (call.status === 'pending' || call.status === 'approved') {
        await moveCall(stretch.lease, call, takenBack(call, reason));
      }
    }),
  );

/** A retry that does not start leaves the earlier attempt as doubtful as it was. */
const takenBack = (call: Call, reason: string): Move => ({
  status: call.attempts > 0 ? 'dismissed' : 'withdrawn',
  result: reason,
});

const expireIfDue = async ({ lease }: Stretch, call: Call) =>
  hasExpired(call) && moveCall(lease, call, { status: call.status === 'pending' ? 'expired' : 'dismissed' });

const markUnknown = (stretch: Stretch, call: Call, result: string) =>
  moveCall(stretch.lease, call, { status: 'unknown', result, expiresAt: expiryOf(stretch) });

/** Sends a call whose start is on record, and records how it ended. */
export async function dispatch(run: Run, call: Call, tool: Tool): Promise<void> {
  run.progress.changed();
  const outcome = await tool.call(call.arguments, {
    requester: call.requester,
    signal: run.stop,
    onProgress(detail) {
      run.notices.set(call.id, detail);
      run.progress.changed();
    },
  });
  const files = outcome.status === 'succeeded' ? (outcome.files ?? []) : [];
  const status = outcome.status === 'unknown' && tool.settings.readOnly ? 'failed' : outcome.status;
  await record(run, call, { status, result: outcome.text, files: files.length, expiresAt: expiryOf(run) }, files);
  run.progress.changed();
}

/** A known outcome is worth more than the lease, so it is recorded through a database outage or a takeover. */
async function record({ core, lease }: Run, call: Call, move: Move, files: FileContent[]): Promise<void> {
  const data = files.map((file, index) => ({
    id: `${call.id}-${index}`,
    turnId: call.turnId,
    name: cleanText(file.name),
    mediaType: cleanText(file.mediaType),
    data: new Uint8Array(file.data),
  }));
  for (let tries = 1; ; tries++) {
    try {
      if (data.length > 0) await core.database.prisma.file.createMany({ data, skipDuplicates: true });
      // It is already moved if an earlier try got through and only its response was lost.
      if (!(await moveCall(lease, call, move))) throw new LeaseLost();
      return;
    } catch (error) {
      if (error instanceof LeaseLost && move.status !== 'unknown') {
        // The new holder may have marked it as unknown by now.
        if (!(await moveCallAndWake(core, call, move)))
          await moveCallAndWake(core, { ...call, status: 'unknown' }, move);
      }
      if (error instanceof LeaseLost || tries === TRIES_TO_RECORD) throw error;
      await pause(backOffMs(tries, 100, 4000));
    }
  }
}
