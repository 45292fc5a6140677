// Here HTTP and the workers are separate processes.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { calls } from '../fakes/model.ts';
import { startFakeSlack } from '../fakes/slack.ts';
import { report, useDeployment } from '../support/deployment.ts';
import { until } from '../support/errand.ts';
import {
  asAdmin,
  authProvider,
  CLIENTS,
  connect,
  keyIn,
  openPage,
  post,
  REDIRECT,
  signIn,
  startSignIn,
  statusAt,
  urlIn,
  urlOf,
} from './clients.ts';

const errand = useDeployment({
  startPlatform: () => startFakeSlack({ mode: 'socket' }),
  start: false,
  configure({ bots }) {
    bots.main.mcp = { access: 'key' };
    bots.other = { mcp: { access: 'key' }, who: ['admins'] };
    bots.scarce = { mcp: { access: 'url' }, limits: { asksPerMinute: 1 } };
  },
});

let url: string;
beforeAll(async () => {
  await Promise.all([errand.start(['--role', 'http']), errand.start(['--role', 'adapters', 'workers'])]);
  url = await urlOf(errand, 'main');
});

const command = (who, text) => errand.platform.direct(who).command(who, text);

async function tokens(fields, at = url) {
  const response = await fetch(`${at}/token`, { method: 'POST', body: new URLSearchParams(fields) });
  return response.json();
}

const refresh = ({ client }, refresh_token, at) =>
  tokens({ grant_type: 'refresh_token', client_id: client.client_id, refresh_token, scope: 'offline_access' }, at);

test.each(Object.keys(CLIENTS))(
  '%s signs in through chat, and the person approves in their direct messages',
  async (kind) => {
    const alice = await signIn(errand, url, 'alice', kind);
    expect(alice.card.text).toMatch(/Desk Helper.*localhost.*main/s);
    const order = errand.orders.create();
    const script = errand.model.script(calls(['refund_order', { id: order.id, amount: 40 }]), report);
    const { status, conversationId } = await alice.ask({ question: script.cue });
    expect([status, order.calls('refund_order')]).toEqual(['waiting', []]);
    expect(script.requests[0].text).toContain(errand.platform.people.alice);

    const direct = errand.platform.direct('alice');
    await (await direct.button('Approve'))('alice');
    expect((await alice.ask({ conversationId })).answer).toContain('Refunded 40');
    expect(order.calls('refund_order')).toHaveLength(1);
    await expect.poll(() => direct.posts().at(-1).buttons).toEqual([]);
  },
);

test("people who sign in at once each act as themselves, and cannot open each other's conversations", async () => {
  const [alice, bob] = await Promise.all(['alice', 'bob'].map((who) => signIn(errand, url, who)));
  const { conversationId } = await alice.ask({ question: errand.model.script('Private.').cue });
  expect(await bob.ask({ conversationId })).toEqual({
    isError: true,
    text: expect.stringContaining('no conversation'),
  });
});

test('nothing is handed over before the person confirms, or after they deny', async () => {
  const { page } = await startSignIn(url, 'SDK 1', authProvider({ client_name: '<b>Desk</b>' }));
  expect(page.html).toContain('&lt;b&gt;Desk');
  const card = await command('alice', page.command.toLowerCase());
  expect((await command('bob', page.command)).text).toContain('wrong, used or expired');
  expect(await page.reload()).toBeUndefined();
  await card.click('Deny');
  expect(Object.fromEntries(await page.reload())).toEqual({ error: 'access_denied', state: 'some state', iss: url });
});

test('of Sign in and Deny pressed at once, only one counts', async () => {
  const { page } = await startSignIn(url);
  const card = await command('alice', page.command);
  const lock = await errand.lock('SELECT FROM "Note" FOR UPDATE');
  const replies = Promise.all([card.click('Sign in'), card.click('Deny')]);
  await lock.awaitedBy(2);
  await lock.release();
  const told = (await replies).map(({ text }) => text).join();
  const isConfirmed = (await page.reload()).has('code');
  expect([told.includes('Confirmed.'), told.includes('Denied.')]).toEqual([isConfirmed, !isConfirmed]);
});

test('a code is good once, with its own verifier, client and bot, and a replay ends its sign-in', async () => {
  async function confirmed() {
    const { page, provider } = await startSignIn(url);
    await (await command('alice', page.command)).click('Sign in');
    const { client, verifier } = provider.kept;
    const code = (await page.reload()).get('code');
    expect(await page.reload()).toBeUndefined();
    return {
      grant_type: 'authorization_code',
      code,
      client_id: client.client_id,
      code_verifier: verifier,
      redirect_uri: REDIRECT,
    };
  }
  const other = await urlOf(errand, 'other');
  expect((await tokens({ ...(await confirmed()), code_verifier: 'v'.repeat(43) })).error).toBe('invalid_grant');
  const fields = await confirmed();
  expect((await tokens({ ...fields, client_id: 'another' })).error).toBe('invalid_grant');
  expect((await tokens({ ...fields, resource: other })).error).toBe('invalid_target');
  expect((await tokens(fields, other)).error).toBe('invalid_grant');
  const app = { client: fields };
  const { access_token, refresh_token } = await refresh(app, (await tokens(fields)).refresh_token);
  expect((await tokens({ ...fields, code_verifier: 'v'.repeat(43) })).error).toBe('invalid_grant');
  expect([await statusAt(url, access_token), await statusAt(other, access_token)]).toEqual([200, 401]);

  expect((await tokens(fields)).error).toBe('invalid_grant');
  expect(await statusAt(url, access_token)).toBe(401);
  expect((await refresh(app, refresh_token)).error).toBe('invalid_grant');
});

test('an expired token is refreshed, each refresh token works once, and a late replay ends the sign-in', async () => {
  const { kept, ask } = await signIn(errand, url, 'alice');
  const first = kept.tokens;
  expect(JSON.stringify(await errand.sql('SELECT * FROM "McpSignIn"'))).not.toMatch(
    new RegExp(`${first.access_token}|${first.refresh_token.split('.')[0]}`),
  );
  await errand.sql('UPDATE "McpSignIn" SET "accessExpiresAt" = now()');
  expect((await ask({ question: errand.model.script('Still here.').cue })).answer).toBe('Still here.');
  expect((await refresh(kept, kept.tokens.refresh_token, await urlOf(errand, 'other'))).error).toBe('invalid_grant');

  const raced = await Promise.all([1, 2, 3].map(() => refresh(kept, kept.tokens.refresh_token)));
  const won = raced.filter(({ access_token }) => access_token);
  expect(won).toHaveLength(1);
  expect(await statusAt(url, won[0].access_token)).toBe(200);
  await errand.sql(`UPDATE "McpSignIn" SET "refreshedAt" = now() - interval '2 minutes'`);
  expect((await refresh(kept, first.refresh_token)).error).toBe('invalid_grant');
  expect(await statusAt(url, won[0].access_token)).toBe(401);
});

test('an app may be known by its metadata document, and every request needs PKCE and a listed redirect', async () => {
  const host = createServer(({ url: path }, response) =>
    response.end(
      JSON.stringify({
        client_id,
        client_name: 'Documented',
        redirect_uris: [REDIRECT],
        more: path === '/big' && 'x'.repeat(70_000),
      }),
    ),
  );
  await once(host.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void host.close());
  const client_id = `http://127.0.0.1:${host.address().port}/app`;
  const usual = {
    client_id,
    response_type: 'code',
    redirect_uri: 'http://localhost:8888/back',
    code_challenge: 'c'.repeat(43),
    code_challenge_method: 'S256',
  };
  const pageWith = async (changes) =>
    (await openPage(`${url}/authorize?${new URLSearchParams({ ...usual, ...changes })}`)).html;

  expect(await pageWith({})).toContain('To let Documented ask main');
  expect(await pageWith({ redirect_uri: 'http://localhost:8888/elsewhere' })).toContain('does not match');
  expect(await pageWith({ code_challenge: '' })).toContain('code_challenge');
  expect(await pageWith({ code_challenge_method: 'plain' })).toContain('is not allowed');
  expect(await pageWith({ client_id: `${client_id}/else` })).toContain('names another client_id');
  expect(await pageWith({ client_id: client_id.replace('/app', '/big') })).toContain('could not be read');
  expect(await pageWith({ client_id: client_id.replace('127.0.0.1', 'localhost') })).toContain('could not be read');
  expect(await pageWith({ client_id: 'made-up' })).toContain('not registered');
});

test.each([
  ['https://app.example/back', 201],
  ['cursor://anysphere.cursor-mcp/oauth/callback', 201],
  ['http://app.example/back', 400],
  ['http://localhost.app.example/back', 400],
  ['javascript:alert(1)', 400],
  [`https://app.example/${'long'.repeat(600)}`, 400],
])('registering redirect %# gives its status', async (uri, status) => {
  expect((await post(`${url}/register`, {}, JSON.stringify({ redirect_uris: [uri] }))).status).toBe(status);
});

test("only a bot's audience can sign in to it", async () => {
  const { page } = await startSignIn(await urlOf(errand, 'other'));
  expect((await command('stranger', page.command)).text).toContain('full members');
  expect((await command('alice', page.command)).text).toContain('not open to you');
});

test('a forwarded address does not count unless the operator named the proxy', async () => {
  const scarce = await urlOf(errand, 'scarce');
  const ask = async (from) => (await connect(scarce, { from })).ask({ question: errand.model.script('Fine.').cue });
  expect((await ask('192.0.2.1')).answer).toBe('Fine.');
  expect((await ask('192.0.2.2')).text).toContain('wait a minute');
});

test("a person lists and ends their own sign-ins, and nobody else's", async () => {
  const { kept } = await signIn(errand, url, 'bob');
  const [id] = (await command('bob', 'mcp signins')).text.match(/\b[0-9a-f]{12}\b/);
  expect((await command('alice', 'mcp signins')).text).not.toContain(id);
  expect((await command('alice', `mcp signout ${id}`)).text).toContain('no such sign-in');
  await command('bob', `mcp signout ${id}`);
  expect(await statusAt(url, kept.tokens.access_token)).toBe(401);
  expect((await refresh(kept, kept.tokens.refresh_token)).error).toBe('invalid_grant');
});

test('a sign-in that was confirmed gets no token once its person is removed', async () => {
  const { page, transport } = await startSignIn(url);
  await (await command('bob', page.command)).click('Sign in');
  await asAdmin(errand, `person remove ${errand.platform.people.bob}`);
  await expect(transport.finishAuth((await page.reload()).get('code'))).rejects.toThrow('Invalid grant');
  expect((await command('bob', 'mcp signins')).text).toContain('No assistant');
});

test('guessing codes is throttled', async () => {
  for (let guess = 0; guess < 5; guess++) await command('bob', 'mcp signin BBBB-BBBB');
  expect((await command('bob', (await startSignIn(url)).page.command)).text).toContain('Too many wrong codes');
});

test('rotating ends sign-ins and keeps keys, and removing a person ends both of theirs', async () => {
  const key = keyIn(await asAdmin(errand, 'mcp key create main'));
  const before = await signIn(errand, url, 'admin');
  url = urlIn(await asAdmin(errand, 'mcp rotate main'));
  expect([await statusAt(url, key), await statusAt(url, before.kept.tokens.access_token)]).toEqual([200, 401]);

  const { kept } = await signIn(errand, url, 'admin');
  await errand.platform.changeUser('admin', { deleted: true });
  await expect.poll(() => statusAt(url, key)).toBe(401);
  expect(await statusAt(url, kept.tokens.access_token)).toBe(401);
});

test('a sign-in outlasts a new secret key', async () => {
  const { kept } = await signIn(errand, url, 'alice');
  await errand.kill();
  const { env } = errand.options;
  env.ERRAND_NEW_SECRET_KEY = 'cd'.repeat(32);
  await until(async () => expect(await errand.cli(['secrets', 'rotate'])).toMatchObject({ code: 0 }));
  await errand.start([], { ERRAND_SECRET_KEY: env.ERRAND_NEW_SECRET_KEY });
  expect(await statusAt(url, (await refresh(kept, kept.tokens.refresh_token)).access_token)).toBe(200);
});
