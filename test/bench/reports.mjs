// Times the reports on a throwaway PostgreSQL: `npm run -s build && node test/bench/reports.mjs [CALLS]`.
import { mkdtempSync, rmSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { readAudit } from '../../dist/src/reports/audit.js';
import { listConversations } from '../../dist/src/reports/conversations.js';
import { keepFinishedDays } from '../../dist/src/reports/daily-totals.js';
import { exportAudit } from '../../dist/src/reports/export.js';
import { readUsage } from '../../dist/src/reports/usage.js';
import { validateSettings } from '../../dist/src/settings/validate.js';
import { joinCluster } from '../../dist/src/store/cluster/cluster.js';
import { connect } from '../../dist/src/store/cluster/connect.js';
import { openDatabase } from '../../dist/src/store/database.js';
import { migrate } from '../../dist/src/store/migrate.js';
import { createLog } from '../../dist/src/support/log.js';

const CALLS = Number(process.argv[2] ?? 1_000_000);
const TURNS = CALLS / 4;
const RUNS = 5;

/** Thirty days of 300 people, 3 bots and 50 tools. One call in ten was approved, and one in fifty failed. */
const SEED = `
  SET session_replication_role = replica;
  SET synchronous_commit = off;
  INSERT INTO "Conversation" (id, platform) SELECT 'slack:C' || n % 40 || ':' || n, 'slack' FROM generate_series(0, ${TURNS} / 5) n;
  INSERT INTO "Turn" (id, "conversationId", "messageId", status, requester, message, bot, context, steps, "inputTokens", "outputTokens", "createdAt")
  SELECT n, 'slack:C' || n / 5 % 40 || ':' || n / 5, n, 'done', 'slack:U' || n % 300,
    jsonb_build_object('text', repeat('a question ', 10), 'place', jsonb_build_object('channel', 'slack:C' || n / 5 % 40)),
    'bot' || n / 300 % 3, '{"senderName": "A member"}', '[[{"type": "text", "text": "${'an answer '.repeat(30)}"}]]', 3000, 200,
    now() - interval '30 days' * (1 - n::float8 / ${TURNS})
  FROM generate_series(1, ${TURNS}) n;
  INSERT INTO "AgentToolExecution" (id, "turnId", channel, step, position, requester, bot, tool, arguments, status, approval,
    votes, card, attempts, "decidedBy", result, "createdAt", "decidedAt", "startedAt", "finishedAt")
  SELECT lpad(n::text, 22, '0'), n / 4 + 1, 'slack:C1', 0, n % 4, 'slack:U' || (n / 4 + 1) % 300, 'bot' || n / 1200 % 3, 'orders/tool_' || n % 50,
    '{"id": "A1042", "amount": 40}', CASE WHEN n % 50 = 7 THEN 'failed' ELSE 'succeeded' END::"CallStatus",
    '{"approvers": [], "quorum": 1, "requesterCounts": true, "here": true, "copies": []}',
    CASE WHEN asked THEN '[{"person": "slack:ULEAD", "name": "A lead"}]' ELSE '[]' END::jsonb, CASE WHEN asked THEN n END, 1,
    CASE WHEN asked THEN 'slack:ULEAD' END, '${'a result '.repeat(20)}', at, CASE WHEN asked THEN at + interval '40 s' END, at, at + interval '1 s'
  FROM generate_series(0, ${CALLS} - 1) n,
    LATERAL (SELECT n % 10 = 0, now() - interval '30 days' * (1 - n::float8 / ${CALLS})) made (asked, at);`;

async function time(title, work, runs = RUNS) {
  const times = [];
  while (times.length < runs) {
    const start = performance.now();
    await work();
    times.push(Math.round(performance.now() - start));
  }
  times.sort((a, b) => a - b);
  console.log(`${title.padEnd(52)} median ${times[runs >> 1]} ms, slowest ${times.at(-1)} ms`);
}

async function measure(database) {
  const core = { database, settings: { current: async () => validateSettings({}) } };
  await time('usage, before any day has been kept', () => readUsage(database, { days: 30 }), 1);
  await time('keeping 30 days, in the background', () => keepFinishedDays(database), 1);
  await time('usage, 30 days', () => readUsage(database, { days: 30 }));
  await time('usage, 366 days', () => readUsage(database, { days: 366 }));
  const filters = [{}, { person: 'slack:U7' }, { tool: 'orders/tool_7', outcome: 'failed' }, { outcome: 'unknown' }];
  for (const filter of [...filters, { tool: 'absent/*' }, { person: 'slack:UABSENT' }]) {
    await time(`audit ${JSON.stringify(filter)}`, () => readAudit(core, filter, 50));
  }
  for (const filter of [{}, { channel: 'slack:C7' }, { channel: 'slack:CABSENT' }]) {
    await time(`conversations ${JSON.stringify(filter)}`, () => listConversations(database, filter, 50));
  }
  await time('8 MB of CSV', async () => {
    let bytes = 0;
    for await (const { text } of exportAudit(core, 'bench:admin', {}, 'csv')) {
      bytes += text.length;
      if (bytes > 8e6) break;
    }
  });
}

const folder = mkdtempSync(join(tmpdir(), 'errand-bench-'));
const log = createLog('warn');
const cluster = await joinCluster(folder, console.error, log);
const database = openDatabase(cluster.url, log);
try {
  const client = await connect(cluster.url);
  await migrate(client);
  await time(`storing ${CALLS} calls and ${TURNS} turns`, () => client.query(SEED), 1);
  await client.query('VACUUM ANALYZE');
  await client.end();
  await measure(database);
  console.log(`Load average ${loadavg()[0].toFixed(1)}`);
} finally {
  await database.close();
  await cluster.leave();
  rmSync(folder, { recursive: true });
}
