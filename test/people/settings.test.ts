import { expect, test } from 'vitest';
import { detachAccount, joinAccounts } from '../../src/people/accounts.ts';
import { takeRights } from '../../src/people/rights.ts';
import { validateSettings } from '../../src/settings/validate.ts';

const [LEAVER, SAME, OTHER] = ['slack:U1', 'discord:1', 'slack:U2'];
const backup = (...approvers) => ({ after: '1h', approvers });

function afterRemoval(bot) {
  const document = {
    admins: [SAME, OTHER],
    groups: { interns: [LEAVER] },
    servers: { orders: { url: 'https://orders.example.com' } },
    bots: { main: bot },
  };
  takeRights(document, [LEAVER, SAME]);
  validateSettings(document);
  expect(document).toMatchObject({ admins: [OTHER], groups: { interns: [] } });
  return bot;
}

test.each([
  ['keeps its quorum', { approvers: [LEAVER, 'admins'], quorum: 2 }, { approvers: ['admins'], quorum: 2 }],
  [
    'denies when its quorum is out of reach',
    { approvers: [OTHER], quorum: 2, backup: backup(SAME) },
    { outcome: 'deny' },
  ],
  [
    'denies when its last approver is gone',
    { when: { amount: { gt: 9 } }, approvers: [LEAVER, SAME], askIn: 'slack:C1', backup: backup(OTHER) },
    { when: { amount: { gt: 9 } }, outcome: 'deny' },
  ],
  ['loses an empty backup', { approvers: [OTHER], backup: backup(SAME) }, { approvers: [OTHER] }],
  ['that favoured only them applies to nobody', { from: [LEAVER], outcome: 'allow' }, { from: [], outcome: 'allow' }],
  [
    'that held their group back still covers them',
    { from: ['group:interns'], outcome: 'deny' },
    { from: ['group:interns', LEAVER, SAME], outcome: 'deny' },
  ],
  ['about others stays as it is', { from: [OTHER], approvers: ['admins'] }, { from: [OTHER], approvers: ['admins'] }],
])('after a removal, a rule %s', (_title, before, after) => {
  expect(afterRemoval({ tools: { 'orders/*': { rules: [before] } } }).tools['orders/*'].rules).toEqual([after]);
});

test('a removed person does not keep a rule that let their group ask for what others are denied', () => {
  const when = { amount: { gt: 100 } };
  const rules = () => [
    { when, from: ['group:interns'], approvers: [OTHER] },
    { when, outcome: 'deny' },
  ];
  expect(afterRemoval({ tools: { 'orders/*': { rules: rules() } } }).tools['orders/*'].rules).toEqual([
    { when, from: [LEAVER, SAME], outcome: 'deny' },
    ...rules(),
  ]);
});

test('a bot or a tool that only the removed person could use is left to nobody', () => {
  const only = () => ({ who: [LEAVER] });
  expect(afterRemoval({ ...only(), mcp: { approvers: [SAME] }, tools: { 'orders/*': only() } })).toEqual({
    who: [],
    mcp: { approvers: [] },
    tools: { 'orders/*': { who: [] } },
  });
});

test('the account that stands for a person goes on doing so, and the rest stay linked without it', () => {
  const links = {};
  joinAccounts(links, LEAVER, SAME);
  joinAccounts(links, 'telegram:1', SAME);
  expect(links).toEqual({ [SAME]: LEAVER, 'telegram:1': LEAVER });
  expect(() => joinAccounts(links, OTHER, SAME)).toThrow('two on slack');
  expect(() => joinAccounts(links, SAME, 'telegram:1')).toThrow('already linked');
  detachAccount(links, LEAVER);
  expect(links).toEqual({ 'telegram:1': SAME });
});
