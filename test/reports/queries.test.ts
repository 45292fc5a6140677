import { randomBytes } from 'node:crypto';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { readAudit } from '../../src/reports/audit.ts';
import { describePlace, listConversations } from '../../src/reports/conversations.ts';
import { keepFinishedDays } from '../../src/reports/daily-totals.ts';
import { exportAudit } from '../../src/reports/export.ts';
import { openTranscript } from '../../src/reports/transcript.ts';
import { readUsage } from '../../src/reports/usage.ts';
import { validateSettings } from '../../src/settings/validate.ts';
import { openDatabase } from '../../src/store/database.ts';
import { createLog } from '../../src/support/log.ts';
import { createDatabase } from '../support/services.ts';
import { daysAgo, storeTurn } from './records.ts';

const settings = { current: async () => validateSettings({ links: { 'discord:2': 'slack:U2' } }) };
let database;
const store = (turn) => storeTurn(database.prisma, turn);

beforeEach(async () => {
  database = openDatabase(await createDatabase(), createLog('warn'));
});
afterEach(() => database.close());

test('keeping finished days changes no total, and a day with an open turn goes on counting', async () => {
  await store({
    createdAt: daysAgo(5),
    inputTokens: 7,
    problem: 'A limit.',
    calls: [{}, { status: 'failed', tool: randomBytes(9000).toString('hex') }],
  });
  const open = await store({ createdAt: daysAgo(3), status: 'open', inputTokens: 10, bot: 'billing' });
  await store({ inputTokens: 100, calls: [{}] });
  await store({ createdAt: daysAgo(40), inputTokens: 1000 });
  const before = await readUsage(database, { days: 30 });
  expect(before.total).toMatchObject({ turns: 3, failedTurns: 1, inputTokens: 117, calls: 3, failedCalls: 1 });
  expect(before.days.at(-6)).toMatchObject({ turns: 1, calls: 2 });

  await Promise.all([keepFinishedDays(database), keepFinishedDays(database)]);
  expect(await database.prisma.usageDay.count()).toBe(4);
  expect(await readUsage(database, { days: 30 })).toEqual(before);
  await database.prisma.turn.update({ where: { id: open }, data: { inputTokens: 20 } });
  expect((await readUsage(database, { days: 30, bot: 'billing' })).total.inputTokens).toBe(20);
});

test('the audit finds a person as requester or as any approver, by any linked account, within whole days', async () => {
  const quorum = { card: 'c', votes: [{ person: 'discord:2' }, { person: 'slack:U3' }], decidedBy: 'slack:U3' };
  await store({ createdAt: new Date('2026-03-01T23:59:59.999Z'), calls: [{ tool: 'a/approved', ...quorum }, {}] });
  await store({ createdAt: new Date('2026-03-02T00:00:00Z'), requester: 'slack:U2', calls: [{ tool: 'a/asked' }] });
  const find = async (filter) =>
    (await readAudit({ database, settings }, { person: 'slack:U2', ...filter }, 10)).map(({ subject }) => subject);
  expect(await find({})).toEqual(['a/asked', 'a/approved']);
  expect(await find({ until: '2026-03-01' })).toEqual(['a/approved']);
  expect(await find({ since: '2026-03-02' })).toEqual(['a/asked']);
});

test('an export holds each record once, however many share a millisecond', async () => {
  const at = daysAgo(1);
  await store({ createdAt: at, calls: Array(600).fill({}) });
  await database.prisma.auditEvent.createMany({ data: Array(900).fill({ at, actor: 'a:1', action: 'x', detail: {} }) });
  const ids = [];
  for await (const { text } of exportAudit({ database, settings }, 'a:1', {}, 'jsonl')) {
    if (text) ids.push(JSON.parse(text).id);
  }
  expect([ids.length, new Set(ids).size]).toEqual([1500, 1500]);
});

test('MCP and private turns are listed with the rest and audited when opened, and a hand-off is an action', async () => {
  const handOff = { tool: 'errand/ask_bot', arguments: { bot: 'billing' } };
  const parent = await store({ steps: [[]], calls: [handOff], privacy: 'private' });
  await store({ conversation: 'mcp:1', place: { channel: 'mcp:main', space: undefined, remote: true } });
  await store({ parent, bot: 'billing' });
  const places = async (filter) =>
    (await listConversations(database, filter, 10)).map((one) => describePlace(one.place));
  expect(await places({})).toEqual(['slack:C1', 'MCP']);
  expect(await places({ channel: 'mcp' })).toEqual(['MCP']);

  expect((await openTranscript(database, 'a:1', 'slack:C1:1')).exchanges).toMatchObject([
    { parts: [{ title: 'Hand-off to billing' }] },
    { speaker: 'main, for slack:U1', bot: 'billing' },
  ]);
  await openTranscript(database, 'a:1', 'mcp:1');
  expect(await database.prisma.auditEvent.count({ where: { action: 'conversation.opened' } })).toBe(2);
});
