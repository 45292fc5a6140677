import { citedPassages, sourcesOf } from '../agent/citations.ts';
import { needsPerson } from '../approvals/call.ts';
import { type Turn, wordsOf } from '../conversation/turn.ts';
import type { Core } from '../core.ts';
import type { Passage } from '../knowledge/knowledge.ts';
import { statement } from '../store/database.ts';
import { speech } from './adapter.ts';

export const STATUSES = ['running', 'waiting', 'failed', 'answered'] as const;

/** Where a conversation's turns stand, with all that they have said. */
export type Outcome = { status: (typeof STATUSES)[number]; answer: string; cited: Passage[] };

/** A hint ends a pause early. These are for a turn that stops without a word, and for a hint that is lost. */
const FIRST_PAUSE_MS = 100;
/** Well within the time that a stopping process gives its open requests. */
const LONGEST_PAUSE_MS = 1000;

// With no message named, it reads the latest turn and those that were still open when that one was asked.
const READ = statement<Turn>(
  'read-mcp-outcome',
  `SELECT *, (SELECT coalesce(json_agg(call), '[]') FROM "AgentToolExecution" call WHERE "turnId" = turn.id) AS calls
   FROM "Turn" turn WHERE "conversationId" = $1 AND CASE WHEN $2::text IS NOT NULL THEN "messageId" = $2
     ELSE coalesce("finishedAt", 'infinity') >= (
       SELECT "createdAt" FROM "Turn" WHERE "conversationId" = $1 ORDER BY id DESC LIMIT 1
     ) END
   ORDER BY id`,
);

function statusOf({ status, calls, problem }: Turn): Outcome['status'] {
  if (status === 'open') return calls.some((call) => needsPerson(call) && call.card) ? 'waiting' : 'running';
  return problem ? 'failed' : 'answered';
}

/** Only reads, so it can be repeated at will. */
async function readOutcome({ database }: Core, conversation: string, messageId?: string): Promise<Outcome> {
  const turns = await database.run(READ, conversation, messageId);
  return {
    status: STATUSES.find((status) => turns.some((turn) => statusOf(turn) === status)) ?? 'failed',
    answer: turns.flatMap(({ steps, problem }) => wordsOf(steps) || problem || []).join('\n\n'),
    cited: turns.filter((turn) => statusOf(turn) === 'answered' && sourcesOf(turn)).flatMap(citedPassages),
  };
}

type Watch = {
  conversation: string;
  chat: string;
  /** Stores a turn, and gives its message's id. Left out, the turns that are there already are watched. */
  start?: () => Promise<string>;
  until: number;
  signal: AbortSignal;
};

/** The outcome as soon as nothing is running any more, or else as it stands at `until` or when the process stops. */
export async function awaitOutcome(core: Core, { conversation, chat, start, until, signal }: Watch): Promise<Outcome> {
  let onHint = () => {};
  const nextHint = () => new Promise<void>((resolve) => (onHint = resolve));
  const listener = () => onHint();
  speech.on(chat, listener);
  try {
    let hint = nextHint();
    const messageId = await start?.();
    for (let pauseMs = start ? FIRST_PAUSE_MS : 0; ; pauseMs = Math.min(pauseMs + FIRST_PAUSE_MS, LONGEST_PAUSE_MS)) {
      const timer = setTimeout(listener, Math.min(pauseMs, Math.max(0, until - Date.now())));
      await hint;
      clearTimeout(timer);
      hint = nextHint();
      const outcome = await readOutcome(core, conversation, messageId).catch((error): Outcome => {
        // The turn is stored and outlasts an outage. An error here would make the caller ask it all over again.
        core.log.warn({ error, conversation }, 'Could not read the outcome of a turn');
        return { status: 'running', answer: '', cited: [] };
      });
      const mustLeave = Date.now() >= until || signal.aborted || core.stopping.aborted;
      if (outcome.status !== 'running' || mustLeave) return outcome;
    }
  } finally {
    speech.off(chat, listener);
  }
}
