import { z } from 'zod';
import { standingOf } from '../access/standing.ts';
import { CALLS_WITH_DELEGATES } from '../approvals/find-calls.ts';
import type { Caller } from '../commands/action.ts';
import { command } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import { statement } from '../store/database.ts';
import type { CallStatus, TurnStatus } from '../store/generated/enums.ts';
import { cut } from '../support/text.ts';
import { utcMinute } from '../support/time.ts';

const MAX_REASON_CHARACTERS = 300;
const MAX_CALLS = 8;

type LastMessage = {
  at: Date;
  status: TurnStatus;
  problem: string | null;
  privacy: string | null;
  addressedTo: string;
  muted: boolean;
  isUndelivered: boolean;
  calls: { tool: string; status: CallStatus; result: string | null }[];
};

// Some platforms have no commands in threads, so the rest of the channel counts when this conversation has nothing.
const LAST_MESSAGE = statement<LastMessage>(
  'last-message',
  `SELECT "createdAt" AS at, status, problem, privacy, message->>'addressedTo' AS "addressedTo", muted,
     EXISTS (SELECT FROM "Outbox" WHERE "conversationId" = turn."conversationId" AND "dueAt" IS NOT NULL AND failures > 0) AS "isUndelivered",
     (SELECT coalesce(json_agg(json_build_object('tool', tool, 'status', status, 'result', result) ORDER BY "turnId", step, position), '[]')
      FROM ${CALLS_WITH_DELEGATES}) AS calls
   FROM (
     SELECT * FROM "Turn"
     WHERE "createdAt" > now() - interval '24 hours' AND requester = $1 AND message->'parent' IS NULL
       AND ("conversationId" = $2 OR message->'place'->>'channel' = $3)
     ORDER BY "conversationId" = $2 DESC, id DESC LIMIT 1
   ) turn JOIN "Conversation" ON "Conversation".id = "conversationId"`,
);

const NOTHING_HEARD =
  'I have no message of yours from the last day here. Mention me to start; I do not act on edits, or on what bots write.';

export const why = command({
  name: 'why',
  summary: 'Explain a silence or a refusal here',
  access: 'anyone',
  input: z.object({}),
  run: async (_input, caller) => say((await explain(caller)).join('\n')),
});

/** It reads only the caller's own message, and names nobody who decided on it. */
async function explain(caller: Caller): Promise<string[]> {
  const { core, settings, person, place } = caller;
  const standing = await standingOf(core, settings, caller);
  if ('refusal' in standing) return [standing.refusal];

  const [last] = await core.database.run(LAST_MESSAGE, person.id, place.conversation, place.channel);
  if (!last) return [NOTHING_HEARD];
  return [
    `Your last message here came at ${utcMinute(last.at)}. ${fateOf(last)}`,
    ...last.calls.flatMap(explainCall).slice(-MAX_CALLS),
    ...(last.muted ? ['I am muted in that conversation, so I answer only when I am mentioned.'] : []),
    ...(last.isUndelivered ? ['This chat is not taking my messages at the moment. I keep trying.'] : []),
    ...(standing.circle === 'community' ? ['This is a community, so you have only what `/errand tools` lists.'] : []),
  ];
}

function fateOf({ status, problem, privacy, addressedTo }: LastMessage): string {
  if (problem) return `It ended early: ${problem}`;
  if (status === 'open') return 'It is not finished yet.';
  if (status === 'done')
    return privacy ? 'I answered it in private, since it used your own account.' : 'I answered it.';
  if (status === 'skipped') return 'It needed no answer of its own.';
  if (addressedTo === 'others') return 'It was addressed to someone else, so I kept quiet.';
  return 'It did not mention me. Without a mention I answer only the person whom I was talking to, until someone else joins in.';
}

function explainCall({ tool, status, result }: LastMessage['calls'][number]): string[] {
  const reason = cut(result ?? '', MAX_REASON_CHARACTERS);
  const explanations: Partial<Record<CallStatus, string>> = {
    refused: `was refused. ${reason}`,
    withdrawn: `was withdrawn. ${reason}`,
    failed: `failed. ${reason}`,
    denied: 'was denied by someone who may decide it.',
    expired: 'expired before it was approved.',
    pending: 'waits for approval.',
    waiting: 'waits for a sign-in, an answer from you or another bot.',
    unknown: 'may have run, and waits for Retry or Dismiss.',
  };
  return explanations[status] ? [`\`${tool}\` ${explanations[status]}`] : [];
}
