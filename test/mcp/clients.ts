// Real MCP clients of each generation, and the browser and the person that a sign-in needs.
import * as v2 from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished } from 'vitest';

const INFO = { name: 'test', version: '1' };
const V2 = { Transport: v2.StreamableHTTPClientTransport };

export const CLIENTS = {
  'SDK 1': { create: () => new Client(INFO), Transport: StreamableHTTPClientTransport },
  'SDK 2 in 2025': { ...V2, create: () => new v2.Client(INFO) },
  'SDK 2 in 2026': {
    ...V2,
    create: () => new v2.Client(INFO, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
  },
};

export async function connect(url, { kind = 'SDK 2 in 2026', key, from, authProvider } = {}) {
  const { create, Transport } = CLIENTS[kind];
  const headers = { ...(key && { authorization: `Bearer ${key}` }), ...(from && { 'x-forwarded-for': from }) };
  const client = create();
  await client.connect(new Transport(new URL(url), { requestInit: { headers }, authProvider }));
  onTestFinished(() => client.close());
  // Listing first makes the client check each result against the tool's output schema.
  const { tools } = await client.listTools();
  const call = (name) => async (args) => {
    const { content, isError = false, structuredContent } = await client.callTool({ name, arguments: args });
    return { text: content[0].text, isError, ...structuredContent };
  };
  return { tools, ask: call('ask'), search: call('search') };
}

export const post = (url, headers = {}, body = '{"jsonrpc":"2.0","id":1,"method":"ping"}') =>
  fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
    body,
  });

export async function statusAt(url, key) {
  const response = await post(url, key && { authorization: `Bearer ${key}` });
  await response.text();
  return response.status;
}

/** Runs a command in the admin's direct chat. */
export const asAdmin = ({ platform }, text) => platform.direct('admin').command('admin', text);

export const urlIn = ({ text }) => text.match(/http:\S+\/mcp\/[\w-]{22}/)[0];
export const keyIn = ({ text }) => text.match(/errand_[\w-]{44}/)[0];
export const urlOf = async (errand, bot) => urlIn(await asAdmin(errand, `mcp show ${bot}`));

export const REDIRECT = 'http://localhost:7777/back';

/** What an assistant keeps of a sign-in. */
export function authProvider(clientMetadata = {}) {
  const kept = {};
  return {
    kept,
    redirectUrl: REDIRECT,
    clientMetadata: { client_name: 'Desk Helper', redirect_uris: [REDIRECT], ...clientMetadata },
    state: () => 'some state',
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void Object.assign(kept, { client }),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void Object.assign(kept, { tokens }),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void Object.assign(kept, { verifier }),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(kept, { discovery }),
    redirectToAuthorization: (page) => void Object.assign(kept, { page }),
  };
}

/** Opens the sign-in page. `reload` gives what it would hand to the app, without going there. */
export async function openPage(url) {
  const page = await fetch(url);
  const html = await page.text();
  async function reload() {
    const { headers } = await fetch(page.url, { redirect: 'manual' });
    return headers.has('location') ? new URL(headers.get('location')).searchParams : undefined;
  }
  return { status: page.status, html, command: html.match(/mcp signin [A-Z-]+/)?.[0], reload };
}

/** Takes a client from its first 401 to the page. */
export async function startSignIn(url, kind = 'SDK 1', provider = authProvider()) {
  const transport = new CLIENTS[kind].Transport(new URL(url), { authProvider: provider });
  await expect(CLIENTS[kind].create().connect(transport)).rejects.toThrow(/unauthorized/i);
  return { provider, transport, page: await openPage(provider.kept.page) };
}

export async function signIn({ platform }, url, who, kind = 'SDK 1') {
  const { provider, transport, page } = await startSignIn(url, kind);
  const card = await platform.direct(who).command(who, page.command);
  await card.click('Sign in');
  const back = await page.reload();
  await transport.finishAuth(kind === 'SDK 1' ? back.get('code') : back);
  return { card, kept: provider.kept, ...(await connect(url, { kind, authProvider: provider })) };
}
