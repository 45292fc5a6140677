// Random rules, clicks, edits, expiries and crashes against the real turn loop and the real database.
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createHost } from '../../src/channel/create-host.ts';
import { startTurn } from '../../src/channel/inbox.ts';
import { createAttendant } from '../../src/conversation/attendant.ts';
import { createOutbound } from '../../src/net/outbound.ts';
import { openCore } from '../../src/open-core.ts';
import { readEnvironment } from '../../src/settings/environment.ts';
import { Cleanup } from '../../src/support/cleanup.ts';
import { createLog } from '../../src/support/log.ts';
import { createDatabase } from '../support/services.ts';

const ASKER = 'one:asker';
const PEOPLE = [ASKER, 'one:lead', 'one:cfo', 'two:lead'];

const amount = fc.constantFrom(10, 500, 5000);
const rules = fc.array(
  fc.record({
    gt: fc.constantFrom(0, 100, 2000),
    outcome: fc.constantFrom('ask', 'ask', 'ask', 'ask', 'allow', 'deny'),
    approvers: fc.subarray(PEOPLE, { minLength: 2 }),
    quorum: fc.constantFrom(1, 2),
    requesterCounts: fc.boolean(),
  }),
  { maxLength: 3 },
);
const person = fc.constantFrom(...PEOPLE);
/** The worker dies at its nth statement, before or after the database gets it. */
const crash = fc.option(fc.record({ at: fc.integer({ min: 1, max: 12 }), after: fc.boolean() }), { freq: 2 });
const event = fc.oneof(
  {
    weight: 12,
    arbitrary: fc.record({
      clickers: fc.array(person, { minLength: 1, maxLength: 3 }),
      label: fc.constant(/^(Approve|Retry)$/),
      age: fc.constantFrom(0, 0, 0, 1, 4),
      crash,
    }),
  },
  {
    weight: 1,
    arbitrary: fc.record({ clickers: fc.tuple(person), label: fc.constant(/^(Deny|Dismiss)$/), age: fc.nat(2), crash }),
  },
  { weight: 3, arbitrary: fc.record({ editor: person, amount, crash }) },
  { weight: 2, arbitrary: fc.record({ rules, crash }) },
  { weight: 1, arbitrary: fc.record({ expire: fc.constant(true), crash }) },
);

const cleanup = new Cleanup();
let opened;
beforeAll(async () => {
  const env = readEnvironment({ DATABASE_URL: await createDatabase(), ERRAND_SECRET_KEY: 'ab'.repeat(32) });
  const outbound = cleanup.add(createOutbound({ allowHosts: [] }));
  opened = await openCore({ env, outbound, cleanup, platforms: ['one', 'two'], log: createLog('silent'), say() {} });
});
afterAll(() => cleanup.close(console.error));

/** What the rules ask for, worked out without the product's policy. */
function isAllowed(written, args, clicks, isRetry) {
  const usual = { outcome: 'ask', approvers: [ASKER], quorum: 1, requesterCounts: true };
  const { outcome, approvers, quorum, requesterCounts } = written.find(({ gt }) => args.amount > gt) ?? usual;
  const valid = clicks.filter(
    (click) => click.amount === args.amount && click.label === (isRetry ? 'Retry' : 'Approve'),
  );
  if (outcome !== 'ask') return outcome === 'allow' && (!isRetry || valid.length > 0);
  const counted = new Set(
    valid.map(({ who }) => who).filter((who) => approvers.includes(who) && (who !== ASKER || requesterCounts)),
  );
  return ['one:', 'two:'].some((platform) => [...counted].filter((who) => who.startsWith(platform)).length >= quorum);
}

test('no call runs without the approvals that its rule needs, with other arguments than those approved, or twice', async () => {
  const seen = { conversations: 0, runs: 0, retries: 0 };
  await fc.assert(
    fc.asyncProperty(
      rules,
      amount,
      crash,
      fc.array(event, { minLength: 4, maxLength: 10 }),
      async (first, asked, firstCrash, events) => {
        const conversation = `one:${++seen.conversations}`;
        const place = {
          conversation,
          space: 'one:team',
          channel: 'one:channel',
          replyTo: { platform: 'one', chat: conversation },
        };
        const [cards, wrong] = [[], []];
        let [written, clicks, runs, expired] = [first, [], 0, false];

        const show = async (_to, card) => `${cards.push(card.sections[0])}`;
        const adapter = (platform) => ({
          platform,
          homeSpace: `${platform}:team`,
          lookUp: async () => ({ member: true }),
          render: () => [],
          canShow: () => true,
          sendCard: show,
          editCard: (to, _posted, card) => show(to, card),
        });
        const toolWith = (settings) => ({
          id: 'orders/refund',
          offer: { name: 'refund' },
          fingerprint: 'same',
          settings,
          check: (args) => ({ args }),
          async call(args) {
            if (expired || !isAllowed(written, args, clicks, runs > 0)) wrong.push({ args, runs, clicks, written });
            seen[runs++ > 0 ? 'retries' : 'runs']++;
            clicks = [];
            return { status: args.amount === 500 && runs === 1 ? 'unknown' : 'succeeded', text: 'Done' };
          },
        });
        const core = {
          ...opened,
          adapters: new Map(['one', 'two'].map((platform) => [platform, adapter(platform)])),
          toolbox: { toolsOf: async (bot) => ({ tools: [toolWith(bot.tools['orders/refund'])], missing: [] }) },
        };
        const host = createHost(core, 'one');

        async function setRules(next) {
          written = next;
          const asSettings = next.map(({ gt, outcome, ...asking }) => ({
            when: { amount: { gt } },
            outcome,
            ...(outcome === 'ask' && asking),
          }));
          await core.settings.change('test', (document) => {
            document.servers = { orders: { url: 'https://orders.example.com' } };
            document.bots = { main: { tools: { 'orders/refund': { rules: asSettings } } } };
          });
        }

        const work = (dies) =>
          new Promise((ended) => {
            let count = 0;
            async function run(...query) {
              const isDead = dies && ++count >= dies.at;
              const rows = !isDead || (dies.after && count === dies.at) ? await core.database.run(...query) : [];
              return isDead ? new Promise(ended) : rows;
            }
            const database = Object.create(core.database, { run: { value: run } });
            void createAttendant({ ...core, database })
              .attend(conversation)
              .then(ended);
          });

        async function click(who, card, label) {
          const button = card?.buttons.find((one) => label.test(one.label));
          if (!button) return;
          clicks.push({ who, label: button.label, amount: Number(card.fields[0].value) });
          await host.click({ person: { id: who }, place, action: button.action });
        }

        await setRules(first);
        const call = { tool: 'orders/refund', input: { amount: asked } };
        await startTurn(core, { id: conversation, sender: { id: ASKER }, place, text: '', addressedTo: 'bot', call });
        await work(firstCrash);
        for (const { clickers = [], label, age, editor, expire, crash: dies, ...change } of events) {
          const card = cards[Math.max(0, cards.length - 1 - age)];
          await Promise.all(clickers.map((who) => click(who, card, label)));
          const action = cards.at(-1)?.buttons[0]?.action.replace(/^approve/, 'edit');
          if (editor && action?.startsWith('edit')) {
            const { failed } = await host.submit({
              person: { id: editor },
              place,
              action,
              values: { arguments: `{"amount":${change.amount}}` },
            });
            if (!failed) clicks = [];
          }
          if (change.rules) await setRules(change.rules);
          if (expire) {
            const where = { turn: { conversationId: conversation }, expiresAt: { not: null } };
            const { count } = await core.database.prisma.agentToolExecution.updateMany({
              where,
              data: { expiresAt: new Date(0) },
            });
            expired ||= count > 0;
          }
          await work(dies);
        }
        await work();
        expect(wrong).toEqual([]);
      },
    ),
    { seed: 2027, numRuns: 80, endOnFailure: true },
  );
  expect(seen.runs).toBeGreaterThan(20);
  expect(seen.retries).toBeGreaterThan(4);
});
