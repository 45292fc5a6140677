import { identityOf } from '../access/people.ts';
import { type Call, isOut } from '../approvals/call.ts';
import { findCall } from '../approvals/find-calls.ts';
import { type Move, moveCall, moveCallAndWake } from '../approvals/moves.ts';
import type { FileContent } from '../channel/content.ts';
import { deliverOutbox } from '../channel/deliver.ts';
import { checkLease, LeaseLost } from '../conversation/lease.ts';
import { DEFAULT_BOT } from '../settings/schema.ts';
import { cleanText } from '../store/clean.ts';
import type { Json } from '../support/json.ts';
import { backOffMs, pause } from '../support/time.ts';
import type { Need, Outcome, Tool } from '../tools/tool.ts';
import type { Run } from './run.ts';
import { putUpCards } from './speak.ts';

/** About a minute, for a database that is restarting. */
const TRIES_TO_RECORD = 20;
const LOOK_FOR_ANSWER_MS = 200;

export const expiryOf = ({ bot = DEFAULT_BOT }: Partial<Run>): string =>
  new Date(Date.now() + bot.approvalsExpireAfter).toISOString();

/** Sends a call whose start is on record, and records how it ended. */
export async function dispatch(run: Run, call: Call, tool: Tool): Promise<void> {
  // By now another worker may have asked a person whether to run it again.
  checkLease(run.lease);
  const { need } = call;
  run.progress.changed();
  const outcome = await tool.call(call.arguments, {
    id: call.id,
    requester: identityOf(run.settings, call.requester),
    signal: run.stop,
    resumed: need?.answer === undefined ? undefined : { need, answer: need.answer },
    ask: (asked, signal) => askMeanwhile(run, call, asked, signal),
    onProgress(detail) {
      run.notices.set(call.id, detail);
      run.progress.changed();
    },
  });
  await record(run, call, moveFor(run, tool, outcome), outcome.status === 'succeeded' ? (outcome.files ?? []) : []);
  run.progress.changed();
}

function moveFor(run: Run, tool: Tool, outcome: Outcome): Move {
  const expiresAt = expiryOf(run);
  if (outcome.status === 'waiting') return { status: 'waiting', need: outcome.need, expiresAt };
  if (outcome.status === 'succeeded')
    return { status: 'succeeded', result: outcome.text, files: outcome.files?.length ?? 0 };
  const isHarmless = tool.settings.readOnly && !tool.unreviewed;
  return { status: isHarmless ? 'failed' : outcome.status, result: outcome.text, expiresAt };
}

/** Puts up a card while the call stays open at its server, and watches the row for the answer. */
async function askMeanwhile(run: Run, call: Call, need: Need, signal: AbortSignal): Promise<Json | undefined> {
  const { core, lease } = run;
  if (!(await moveCall(lease, call, { status: 'waiting', need: { ...need, held: true }, expiresAt: expiryOf(run) })))
    return undefined;
  await putUpCards(run, [call]);
  await deliverOutbox(core, lease);

  while (call.status === 'waiting') {
    const gaveUp = !(await pause(LOOK_FOR_ANSWER_MS, signal));
    if (gaveUp && (await moveCall(lease, call, { status: 'running' }))) break;
    Object.assign(call, await findCall(core.database, call.id));
  }
  lease.cardsChanged = true;
  await deliverOutbox(core, lease);
  return call.need?.answer;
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
      if (await moveCall(lease, call, move).catch(falseIfLost)) return;
      // Another worker has the turn, or an earlier try got through and only its response was lost.
      const found = await findCall(core.database, call.id);
      const isOpen = found?.attempts === call.attempts && (isOut(found) || found.status === 'unknown');
      const isKnown = move.status === 'succeeded' || move.status === 'failed';
      if (!found || !isOpen || !isKnown || (await moveCallAndWake(core, found, move))) break;
    } catch (error) {
      if (tries >= TRIES_TO_RECORD) throw error;
      await pause(backOffMs(tries, 100, 4000));
    }
  }
  throw new LeaseLost();
}

function falseIfLost(error: unknown): false {
  if (error instanceof LeaseLost) return false;
  throw error;
}
