import fc from 'fast-check';
import { expect, test } from 'vitest';
import { meets, parseConditions } from '../../src/approvals/conditions.ts';
import { rule } from '../../src/approvals/policy.ts';
import { withRule } from '../../src/approvals/rule-order.ts';
import { parseTerms } from '../../src/approvals/terms.ts';
import { validateSettings } from '../../src/settings/validate.ts';

const REFUND_RULES = [
  { when: { amount: { gt: 2000 } }, approvers: ['group:finance'], quorum: 2 },
  { when: { amount: { gt: 100 } }, approvers: ['group:finance'] },
  { when: { amount: { lte: 5 } }, outcome: 'allow' },
];

function ruleOn(args, { tool = { rules: REFUND_RULES }, standing = {}, place = {}, mcp = {}, ...rest } = {}) {
  const settings = validateSettings({
    admins: ['slack:ADMIN'],
    groups: { finance: ['slack:LEAD', 'slack:CFO'] },
    servers: { orders: { url: 'https://orders.example.com' } },
    bots: { main: { mcp, tools: { 'orders/refund': tool } } },
  });
  const { requester = 'slack:ASKER' } = rest;
  return rule({
    args,
    settings,
    requester,
    bot: settings.bots.main,
    tool: { settings: settings.bots.main.tools['orders/refund'] },
    place: { space: 'slack:T1', replyTo: { platform: 'slack' }, ...place },
    standing: { circle: 'team', principals: [requester], places: ['slack:C1', 'slack:T1'], ...standing },
    ...rest,
  });
}

test.for([
  [5, { verdict: 'run' }],
  [100, { verdict: 'ask', approval: { approvers: ['slack:ASKER'], quorum: 1 } }],
  [100.01, { verdict: 'ask', approval: { approvers: ['group:finance'], quorum: 1, requesterCounts: false } }],
  [2001, { verdict: 'ask', approval: { approvers: ['group:finance'], quorum: 2 } }],
])('a refund of %d gets its own rule', ([amount, ruling]) => {
  expect(ruleOn({ amount })).toMatchObject(ruling);
});

test('an amount that is missing or not a number meets the strictest rule that it might have matched', () => {
  const odd = fc.jsonValue().filter((value) => typeof value !== 'number');
  const args = fc.oneof(
    fc.record({ amount: odd }),
    fc.record({ Amount: fc.nat() }),
    fc.record({ amount: fc.nat().map(String) }),
  );
  fc.assert(
    fc.property(args, fc.shuffledSubarray(REFUND_RULES, { minLength: 3 }), (given, rules) => {
      expect(ruleOn(given, { tool: { confirm: false, rules } })).toMatchObject({
        verdict: 'ask',
        approval: { quorum: 2 },
      });
    }),
    { seed: 11 },
  );
});

test('when such an amount could mean different approvers, neither stands in for the other', () => {
  const rules = [
    { when: { amount: { gt: 2000 } }, approvers: ['slack:CFO'] },
    { when: { amount: { gt: 100 } }, approvers: ['slack:LEAD'] },
  ];
  expect(ruleOn({ amount: '5000' }, { tool: { rules } })).toMatchObject({
    verdict: 'refuse',
    why: expect.stringContaining('amount is not a number'),
  });
});

test('a rule can be for some people or some places only', () => {
  const tool = { rules: [{ from: ['group:finance'], in: ['slack:C1'], outcome: 'allow' }, { outcome: 'deny' }] };
  const principals = ['slack:LEAD', 'group:finance'];
  const verdicts = [{}, { principals }, { principals, places: ['slack:C2'] }].map(
    (standing) => ruleOn({}, { tool, standing }).verdict,
  );
  expect(verdicts).toEqual(['refuse', 'run', 'refuse']);
});

test('a member of a community never approves their own request, whatever the rule says', () => {
  const tool = { community: true, rules: [{ approvers: ['slack:ASKER'], requesterCounts: true }] };
  expect(ruleOn({}, { tool, standing: { circle: 'community', admin: false } }).approval.requesterCounts).toBe(false);
});

test('approvers who cannot see the place are asked directly, and with too few the call is refused', () => {
  const place = { space: undefined };
  expect(ruleOn({ amount: 500 }, { place }).approval).toMatchObject({
    here: false,
    copies: [{ direct: 'slack:LEAD' }, { direct: 'slack:CFO' }],
  });
  expect(ruleOn({ amount: 5000 }, { place, requester: 'slack:LEAD' }).verdict).toBe('refuse');
});

test("an assistant that is not signed in needs the bot's approvers", () => {
  const caller = { requester: 'mcp:key-1', place: { space: undefined, remote: true, replyTo: { platform: 'mcp' } } };
  expect(ruleOn({ amount: 50 }, caller)).toMatchObject({
    verdict: 'refuse',
    why: expect.stringContaining('no approvers'),
  });
  expect(ruleOn({ amount: 50 }, { ...caller, mcp: { approvers: ['admins'] } }).approval.copies).toEqual([
    { direct: 'slack:ADMIN' },
  ]);
});

test('a rule that is added is never hidden by a wider one, in whatever order they are added', () => {
  const thresholds = fc.uniqueArray(fc.nat(50), { minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(thresholds, fc.nat(60), (limits, amount) => {
      const rules = [...limits, ...limits].map((gt) => ({ when: { amount: { gt } } })).reduce(withRule, []);
      const passed = limits.filter((limit) => amount > limit);
      expect(rules).toHaveLength(limits.length);
      expect(rules.find(({ when }) => meets({ amount }, when))?.when.amount.gt).toBe(
        passed.length ? Math.max(...passed) : undefined,
      );
    }),
    { seed: 3 },
  );
});

test('conditions are read as people type them, and a doubtful number is refused', () => {
  expect(parseConditions('amount > 100, amount≤2000.5 and currency=EUR|USD code="42" urgent=true')).toEqual({
    amount: { gt: 100, lte: 2000.5 },
    currency: { in: ['EUR', 'USD'] },
    code: { eq: '42' },
    urgent: { eq: true },
  });
  for (const typed of ['amount>2,000', 'amount>$5', 'amount over 5'])
    expect(() => parseConditions(typed)).toThrow(/[Ww]rite/);
});

test.for(['"New York"', '“New York”', '„New York“', '«New York»', "'New York'", '‘New York’'])(
  'the quotes of %s are no part of the value',
  (value) => expect(parseConditions(`city=${value}, n=1`)).toEqual({ city: { eq: 'New York' }, n: { eq: 1 } }),
);

test.for([
  ['amount=>100', 'cannot read'],
  ['currency!==EUR', 'cannot read'],
  ['currency=EUR,USD', 'cannot read'],
  ['currency=EUR,amount>100', 'cannot read'],
  ['currency=“EUR', 'cannot read'],
  ['currency!=EUR currency!=USD', 'only once'],
  ['amount>2.000', 'Write 2000, or 2.0000'],
  ['user=1234567890123456789', 'would be rounded'],
])('%s is refused rather than read as another condition', ([typed, reason]) => {
  expect(() => parseConditions(typed)).toThrow(reason);
});

test("a permission's terms need an end, which is the end of that day", () => {
  const saturday = new Date('2027-01-02T15:00Z');
  expect(parseTerms('amount<=50, 10 a day, until Friday', saturday)).toEqual({
    bounds: { amount: { lte: 50 } },
    perDay: 10,
    endsAt: new Date('2027-01-09T00:00Z'),
  });
  expect(parseTerms('10\u00a0a  day until\u00a0Friday', saturday)).toMatchObject({ bounds: {}, perDay: 10 });
  for (const typed of ['amount<=50', 'until 2026-12-31', 'until 2030-01-01', 'until soon', 'ten a day until today']) {
    expect(() => parseTerms(typed, saturday)).toThrow();
  }
});
