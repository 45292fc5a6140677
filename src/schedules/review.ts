import { CALLS_WITH_DELEGATES } from '../approvals/find-calls.ts';
import { notify, plainAnswer } from '../channel/outbox.ts';
import type { Core } from '../core.ts';
import { sentenceToMarkdown } from '../markdown/sentence.ts';
import { statement } from '../store/database.ts';
import type { AgentToolExecution, Schedule, Turn } from '../store/generated/client.ts';
import { cut } from '../support/text.ts';

const PAUSE_AFTER_FAILURES = 5;

type Call = Pick<AgentToolExecution, 'tool' | 'status' | 'result'>;
type Run = Pick<Turn, 'messageId' | 'stopped' | 'problem'> & { isOver: boolean; calls: Call[] };

/** A denial is someone's decision, so it is no failure. */
const SETBACKS: Partial<Record<Call['status'], string>> = {
  failed: 'failed',
  refused: 'was refused',
  expired: 'was not approved in time',
  unknown: 'may have run',
  dismissed: 'may have run',
};

/** A run that waits for an approval is not over, but one that may have written something is worth telling at once. */
export const RUN_IS_OVER = `(turn.status <> 'open' OR EXISTS (SELECT FROM ${CALLS_WITH_DELEGATES} AND call.status = 'unknown'))`;

const RUNS = statement<Run>(
  'schedule-runs',
  `SELECT "messageId", ${RUN_IS_OVER} AS "isOver", stopped, problem, ARRAY(
     SELECT json_build_object('tool', tool, 'status', call.status, 'result', result)
     FROM ${CALLS_WITH_DELEGATES} ORDER BY "turnId", step, position
   ) AS calls FROM "Turn" turn WHERE "messageId" = ANY($1) ORDER BY id`,
);

function failureOf({ stopped, problem, calls }: Run): string | undefined {
  if (problem && !stopped) return problem;
  const wasCorrected = ({ status, tool }: Call) =>
    status === 'refused' && calls.some((other) => other.tool === tool && other.status === 'succeeded');
  const call = calls.find((one) => SETBACKS[one.status] && !wasCorrected(one));
  return call && `${call.tool} ${SETBACKS[call.status]}. ${cut(call.result ?? '', 300)}`.trim();
}

export const tellOwner = (core: Core, { id, owner, task }: Schedule, news: string) =>
  notify(core, owner, plainAnswer(sentenceToMarkdown(`Your schedule \`${id}\` ("${cut(task, 80)}") ${news}`)));

/** Tells the owner of each run that has failed since the last look, and returns what that changes in the schedule. */
export async function reviewRuns(core: Core, schedule: Schedule): Promise<Partial<Schedule>> {
  let { dueAt, failures } = schedule;
  const runs = await core.database.run(RUNS, schedule.openRuns);
  for (const failure of runs.filter((run) => run.isOver).map(failureOf)) {
    failures = failure ? failures + 1 : 0;
    if (!failure) continue;
    const givesUp = failures >= PAUSE_AFTER_FAILURES;
    if (givesUp) dueAt = null;
    const paused = `\nAfter ${failures} failures in a row it is paused. Use \`/errand schedule resume ${schedule.id}\`.`;
    await tellOwner(core, schedule, `had a problem: ${failure}${givesUp ? paused : ''}`);
  }
  return { dueAt, failures, openRuns: runs.filter((run) => !run.isOver).map(({ messageId }) => messageId) };
}
