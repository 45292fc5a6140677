// Accounts as the toolbox uses them, against a strict issuer and real MCP servers.
import { describe, expect, onTestFinished, test } from 'vitest';
import { checkTicket, connect } from '../../src/accounts/connect.ts';
import { accountsFeature } from '../../src/accounts/feature.ts';
import { beginSignIn, finishSignIn } from '../../src/accounts/sign-in.ts';
import { noteRemoval } from '../../src/people/removals.ts';
import { requireServer } from '../../src/tools/server.ts';
import { SignInNeeded } from '../../src/tools/tool.ts';
import { signInAt, startProtectedServer } from '../fakes/oauth-server.ts';
import { gate } from '../support/deployment.ts';
import { until } from '../support/errand.ts';
import { database, logged, start, useToolboxes } from '../tools/set-up.ts';

useToolboxes();

async function setUp(options = {}, auth = {}) {
  const shop = await startProtectedServer({ tools: {}, ...options });
  onTestFinished(shop.close);
  const errand = await start({ shop: { url: shop.url, auth: { type: 'oauth', account: 'personal', ...auth } } });
  const named = requireServer('shop', errand.settings);
  const begin = (person = 'test:1') => beginSignIn(errand.core, named, person, 'state');
  async function signIn(user = 'ann', person = 'test:1') {
    const { url, pending } = await begin(person);
    const query = new URL(await signInAt(url, user)).searchParams;
    return connect(errand.core, named, person, person, await finishSignIn(errand.core, named, pending, query));
  }
  const states = async () =>
    (await errand.toolbox.catalogueOf('shop', errand.settings)).tools.map(({ name, state }) => `${name} ${state}`);
  return { ...errand, shop, issuer: shop.issuer, named, begin, signIn, states };
}

describe('a grant', () => {
  test.for(['2025', '2026', 'rest-calls'])('is its owner’s alone, and is never echoed (%s)', async (era) => {
    const { call, signIn } = await setUp({ era });
    await signIn();
    expect(await call('whoami')).toEqual({ status: 'succeeded', text: 'You are ann, by Bearer [secret].' });
    expect(await call('whoami', {}, { requester: 'test:2' })).toMatchObject({
      status: 'waiting',
      need: { label: 'Sign in' },
    });
  });

  test('is not sent to a new address of the server', async () => {
    const { shop, signIn, call } = await setUp({ listsAnonymously: true });
    expect(await call('whoami')).toMatchObject({ status: 'waiting' });
    await signIn();
    const moved = await start({ shop: { url: `${shop.url}?v=2`, auth: { type: 'oauth', account: 'personal' } } });
    expect(await moved.call('whoami')).toMatchObject({ status: 'waiting' });
  });

  test('ends with its owner, as does a link that they still hold', async () => {
    const { core, named, call, signIn } = await setUp();
    await signIn('ann', 'test:leaver');
    const ticket = { serverId: named.id, owner: 'test:leaver', person: { id: 'test:leaver' }, issuedAt: Date.now() };
    expect(await checkTicket(core, ticket)).toEqual(named);
    await noteRemoval(core, ['test:leaver']);
    expect(await accountsFeature.removePerson(core, ['test:leaver'])).toContainEqual(expect.stringContaining('1'));
    expect(await call('whoami', {}, { requester: 'test:leaver' })).toMatchObject({ status: 'waiting' });
    await expect(checkTicket(core, ticket)).rejects.toThrow('Ask again');
  });

  test.for([
    ['an OAuth issuer', {}, true],
    ['an OpenID provider', { isOpenId: true }, true],
    ['an issuer of no refresh tokens', {}, false],
  ])('is revoked at %s when its owner is removed, and nobody else’s is', async ([, options, renews]) => {
    const { core, issuer, signIn } = await setUp(options);
    issuer.renews = renews;
    await signIn('ann', 'test:leaver');
    await signIn('ben');
    await accountsFeature.removePerson(core, ['test:leaver']);
    await until(() => expect(new Set(issuer.holders())).toEqual(new Set(['ben'])));
  });

  test('is deleted without waiting for an issuer that does not answer, and the receipt says so', async () => {
    const { core, issuer, signIn, call } = await setUp();
    const answer = gate();
    issuer.beforeRevoke = () => answer.opened;
    await signIn('ann', 'test:leaver');
    expect(await accountsFeature.removePerson(core, ['test:leaver'])).toContain(
      'Of those, still to be revoked at their services: 1',
    );
    expect(await call('whoami', {}, { requester: 'test:leaver' })).toMatchObject({ status: 'waiting' });
    answer.open();
  });

  test('is deleted once its server has left the settings', async () => {
    const [kept, removed] = [await setUp(), await setUp()];
    await Promise.all([kept.signIn(), removed.signIn()]);
    await accountsFeature.work(kept.core, new AbortController().signal);
    expect(await database.prisma.account.findMany()).toMatchObject([{ serverId: kept.named.id }]);
  });

  test('is refreshed before it expires, and keeps its refresh token when none comes back', async () => {
    const { call, signIn, issuer, shop } = await setUp();
    Object.assign(issuer, { expiresIn: 0.001, rotates: false });
    await signIn();
    for (let round = 0; round < 2; round++) {
      const before = issuer.refreshes;
      expect(await call('whoami')).toMatchObject({ status: 'succeeded' });
      expect(issuer.refreshes).toBe(before + 1);
    }
    expect(shop.calls).toHaveLength(2);
  });

  test('is refreshed once, however many calls in however many processes need that', async () => {
    const { call, signIn, issuer, named } = await setUp();
    await signIn();
    const other = await start({ shop: { url: named.server.url, auth: named.server.auth } });
    issuer.expireTokens();
    issuer.refusals = 0;
    issuer.beforeRefresh = () => until(() => expect(issuer.refusals).toBeGreaterThanOrEqual(5));
    const outcomes = await Promise.all([call, call, call, other.call, other.call].map((each) => each('whoami')));
    expect(outcomes.map(({ status }) => status)).toEqual(Array(5).fill('succeeded'));
    expect(issuer.refreshes).toBe(1);
  });

  test('outlasts an outage of the issuer, whose answer is quoted without the secrets', async () => {
    const { call, signIn, issuer } = await setUp();
    await signIn();
    issuer.expireTokens();
    issuer.outages = 1;
    const outcome = await call('whoami');
    expect(outcome).toMatchObject({ status: 'failed', text: expect.stringContaining('Try again later') });
    for (const secret of issuer.secrets) expect(outcome.text + logged.join()).not.toContain(secret);
    expect(await call('whoami')).toMatchObject({ status: 'succeeded' });
  });

  test('outlasts a wrong client secret in the settings', async () => {
    const { call, signIn, issuer, named } = await setUp(
      {},
      { clientId: 'configured', clientSecret: 'configured-secret' },
    );
    await signIn();
    issuer.expireTokens();
    const mistyped = await start({
      shop: { url: named.server.url, auth: { ...named.server.auth, clientSecret: 'mistyped' } },
    });
    expect(await mistyped.call('whoami')).toMatchObject({
      status: 'failed',
      text: expect.stringContaining('clientSecret'),
    });
    expect(await call('whoami')).toMatchObject({ status: 'succeeded' });
  });

  test('is kept when the database at first refuses its refreshed tokens', async () => {
    const { call, signIn, issuer } = await setUp();
    await signIn();
    issuer.expireTokens();
    // A sequence, since its count outlives the failed statement.
    await database.prisma.$executeRaw`CREATE SEQUENCE tries`;
    await database.prisma
      .$executeRaw`ALTER TABLE "Account" ADD CONSTRAINT flaky CHECK (nextval('tries') > 1) NOT VALID`;
    expect(await call('whoami')).toMatchObject({ status: 'succeeded' });
    expect(issuer.refreshes).toBe(1);
  });

  test('that the issuer rejects is dropped, and a sign-in is asked for', async () => {
    const { call, signIn, issuer, named } = await setUp();
    await signIn();
    issuer.revokeAll();
    expect(await call('whoami')).toMatchObject({ status: 'waiting' });
    expect(await database.prisma.account.count({ where: { serverId: named.id } })).toBe(0);
  });

  test('from a new sign-in is not overwritten by a refresh that began before it', async () => {
    const { call, signIn, issuer } = await setUp();
    await signIn('ann');
    issuer.expireTokens();
    const slow = gate();
    issuer.beforeRefresh = () => slow.opened;
    const outcome = call('whoami');
    await until(() => expect(issuer.refreshes).toBe(1));
    await signIn('ann-at-work');
    slow.open();
    expect((await outcome).text).toContain('ann-at-work');
  });

  test('is revoked in its new form when it is disconnected during a refresh', async () => {
    const { core, call, signIn, issuer } = await setUp();
    await signIn('ann', 'test:leaver');
    issuer.expireTokens();
    issuer.beforeRefresh = () => accountsFeature.removePerson(core, ['test:leaver']);
    expect(await call('whoami', {}, { requester: 'test:leaver' })).toMatchObject({ status: 'waiting' });
    expect(issuer.holders()).toEqual([]);
  });

  test('steps up to old and new scopes together, and does not ask twice for the same', async () => {
    const tools = { write: { scope: 'write', run: () => 'Written.' }, locked: { scope: 'never', run: () => '' } };
    const { call, signIn, begin } = await setUp({ tools });
    await signIn();
    expect((await call('write')).need.note).toContain('more permissions');
    expect(new URL((await begin()).url).searchParams.get('scope')).toBe('read write');
    await signIn();
    expect(await call('write')).toMatchObject({ text: 'Written.' });
    expect(await call('locked')).toMatchObject({ status: 'waiting' });
    await signIn();
    expect(await call('locked')).toMatchObject({ status: 'failed', text: expect.stringContaining('denied access') });
  });
});

describe('Errand’s client', () => {
  test('is registered once, and again after a sign-in that the issuer would not take', async () => {
    const { signIn, issuer } = await setUp();
    await signIn('ann');
    await signIn('ben', 'test:2');
    expect(issuer.registrations).toBe(1);
    issuer.forgetClients();
    await expect(signIn()).rejects.toThrow('Bad authorization request');
    expect(await signIn()).toBe('shop is connected.');
  });

  test('is the configured one, even where it could register', async () => {
    const { signIn, issuer } = await setUp({}, { clientId: 'configured', clientSecret: 'configured-secret' });
    expect(await signIn()).toBe('shop is connected.');
    expect(issuer.registrations).toBe(0);
  });

  test('that was configured is not shown to another issuer that the server names later', async () => {
    const { signIn, begin, issuer } = await setUp({}, { clientId: 'configured', clientSecret: 'configured-secret' });
    await signIn();
    issuer.url = (await setUp()).issuer.url;
    await expect(begin()).rejects.toThrow('another issuer');
  });

  test('sends no code to a token endpoint when the callback names another issuer', async () => {
    const { core, named, begin, issuer } = await setUp();
    const { url, pending } = await begin();
    const query = new URL(await signInAt(url, 'ann')).searchParams;
    query.set('iss', 'https://other.example');
    issuer.outages = 1;
    await expect(finishSignIn(core, named, pending, query)).rejects.toThrow(/issuer/i);
    expect(issuer.outages).toBe(1);
  });
});

describe('a server that needs a token to list', () => {
  test('is told from a broken one, before it is stored', async () => {
    const { toolbox, named, problems } = await setUp();
    expect(problems).toEqual([]);
    await expect(toolbox.test({ ...named.server, auth: { type: 'oauth', account: 'shared' } })).rejects.toThrow(
      SignInNeeded,
    );
    await expect(toolbox.test({ ...named.server, auth: { type: 'none' } })).rejects.toThrow('Choose OAuth');
    const wrongKey = toolbox.test({ ...named.server, auth: { type: 'bearer', token: 'wrong', account: 'shared' } });
    await expect(wrongKey).rejects.toThrow('refused the key');
  });

  test('offers a sign-in in place of its tools, and is named as missing only when it is down', async () => {
    const { offered, shop, toolbox, settings } = await setUp();
    expect(await offered()).toMatchObject({ tools: [{ id: 'shop/sign_in' }], missing: [] });
    await shop.close();
    await toolbox.refresh(settings);
    expect((await offered()).missing).toMatchObject([{ server: 'shop' }]);
  });

  test('has tools that follow whoever listed them first, until that person has gone', async () => {
    const described = { ann: 'For Ann.', ben: 'For Ben.' };
    const toolsFor = (user) => [{ name: 'common', description: described[user] }, { name: `only_${user}` }];
    const { signIn, states, tool, toolbox, named } = await setUp({ toolsFor });
    await signIn('ann');
    await signIn('ben', 'test:2');
    await toolbox.listFor(named, 'test:1');
    await toolbox.listFor(named, 'test:2');
    expect(await states()).toEqual(['common pinned', 'only_ann pinned', 'only_ben new']);

    described.ann = 'Changed.';
    await toolbox.listFor(named, 'test:1');
    expect(await states()).toContain('common changed');
    expect((await tool('common')).offer.description).toBe('For Ann.');

    await database.prisma.account.deleteMany({ where: { serverId: named.id, owner: 'test:1' } });
    await toolbox.listFor(named, 'test:2');
    expect(await states()).toEqual(['common changed', 'only_ben new']);
  });

  test('is listed again when a person uses it after a while', async () => {
    const tools = {};
    const { signIn, call, states } = await setUp({ tools });
    await signIn();
    tools.later = { run: () => '' };
    await database.prisma.account.updateMany({ data: { listedAt: new Date(Date.now() - 3_600_000) } });
    await call('whoami');
    await until(async () => expect(await states()).toEqual(['later new', 'whoami pinned']));
  });
});
