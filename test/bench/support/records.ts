// Fills a database as thirty days of use would: 300 people, 40 channels, 3 bots and 50 tools.

/** Far above the ids that Errand gives out meanwhile. */
const FIRST_ID = 1e9;

/** Turns `from` up to `to`, five to a thread, each with one call. One in ten was approved, and one in fifty failed. */
function history(from, to) {
  const numbers = `generate_series(${from}, ${to} - 1) n, LATERAL (SELECT
    'slack:C' || n / 5 % 40, 'slack:U' || n % 300, 'bot' || n / 300 % 3, n % 10 = 0,
    now() - interval '30 days' * (${to} - n)::float8 / ${to - from}) made (channel, person, bot, asked, at)`;
  return `
    INSERT INTO "Conversation" (id, platform) SELECT channel || ':' || n / 5, 'slack' FROM ${numbers} WHERE n % 5 = 0;
    INSERT INTO "Turn" (id, "conversationId", "messageId", status, requester, message, bot, context, steps,
      "inputTokens", "outputTokens", "createdAt")
    SELECT ${FIRST_ID} + n, channel || ':' || n / 5, n, 'done', person,
      jsonb_build_object('text', repeat('a question ', 10), 'sender', jsonb_build_object('id', person),
        'place', jsonb_build_object('space', 'slack:T0TEAM', 'channel', channel, 'conversation', channel || ':' || n / 5)),
      bot, '{"senderName": "A member"}', '[[{"type": "text", "text": "${'an answer '.repeat(30)}"}]]', 3000, 200, at
    FROM ${numbers};
    INSERT INTO "AgentToolExecution" (id, "turnId", channel, step, position, requester, bot, tool, arguments, status,
      approval, votes, card, attempts, "decidedBy", result, "createdAt", "decidedAt", "startedAt", "finishedAt")
    SELECT lpad(n::text, 22, '0'), ${FIRST_ID} + n, channel, 0, 0, person, bot, 'orders/tool_' || n % 50,
      '{"id": "A1042", "amount": 40}', CASE WHEN n % 50 = 7 THEN 'failed' ELSE 'succeeded' END::"CallStatus",
      '{"approvers": [], "quorum": 1, "requesterCounts": true, "here": true, "copies": []}',
      CASE WHEN asked THEN '[{"person": "slack:ULEAD", "name": "A lead"}]' ELSE '[]' END::jsonb,
      CASE WHEN asked THEN n END, 1, CASE WHEN asked THEN 'slack:ULEAD' END, '${'a result '.repeat(20)}',
      at, CASE WHEN asked THEN at + interval '40 s' END, at, at + interval '1 s'
    FROM ${numbers};`;
}

/** Copies of a real open approval, each with its own conversation, turn and card. */
function approvals(from, to, callId) {
  const copy = (table, original, changes) => `
    INSERT INTO "${table}" SELECT copy.* FROM "${table}" original, generate_series(${from}, ${to} - 1) n,
      jsonb_populate_record(original, jsonb_build_object(${changes})) copy WHERE original.${original};`;
  const ofCall = (column) => `(SELECT "${column}" FROM "AgentToolExecution" WHERE id = '${callId}')`;
  const conversation = `(SELECT "conversationId" FROM "Turn" WHERE id = ${ofCall('turnId')})`;
  const [id, turnId, requester] = [`'slack:COPEN:' || n`, `${2 * FIRST_ID} + n`, `'slack:U' || n % 300`];
  return [
    copy('Conversation', `id = ${conversation}`, `'id', ${id}`),
    copy('Turn', `id = ${ofCall('turnId')}`, `'id', ${turnId}, 'conversationId', ${id}, 'messageId', ${id}`),
    copy('Outbox', `card = ${ofCall('card')}`, `'id', ${id}, 'conversationId', ${id}, 'card', ${id}`),
    copy(
      'AgentToolExecution',
      `id = '${callId}'`,
      `'id', 'open' || n, 'turnId', ${turnId}, 'card', ${id}, 'requester', ${requester}`,
    ),
  ].join('');
}

/** Grows the records from one number of turns to another, with an open approval like `callId` for every hundred. */
export async function storeRecords({ sql }, from, to, callId) {
  // Checking foreign keys row by row would take most of the time.
  await sql(`SET LOCAL session_replication_role = replica; DELETE FROM "UsageDay";
    ${history(from, to)} ${approvals(from / 100, to / 100, callId)}`);
  await sql('VACUUM ANALYZE');
  await sql('CHECKPOINT');
}
