// A deployment whose public address is a proxy's, with a path of its own, and a browser to look at it.
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { startFakeSlack } from '../fakes/slack.ts';
import { useDeployment } from '../support/deployment.ts';
import { launchBrowser } from './browser.ts';

const PREFIX = '/errand';

async function startProxy(target) {
  const server = createServer((incoming, response) => {
    if (!incoming.url.startsWith(`${PREFIX}/`)) return response.writeHead(404).end();
    const headers = { ...incoming.headers, host: new URL(target).host };
    const onward = request(target + incoming.url.slice(PREFIX.length), { method: incoming.method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward.on('error', () => response.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}${PREFIX}`, close: () => server.close() };
}

export function useConsole(configure) {
  let proxy;
  let browser;
  const complaints = [];
  const errand = useDeployment({
    startPlatform: () => startFakeSlack({ mode: 'http' }),
    async configure(config, deployment) {
      proxy = await startProxy(deployment.url);
      deployment.options.env.ERRAND_PUBLIC_URL = proxy.url;
      await configure(config, deployment);
    },
  });
  beforeAll(async () => {
    browser = await launchBrowser();
  }, 300_000);
  afterEach(() => expect(complaints.splice(0)).toEqual([]));
  afterAll(() => Promise.all([browser?.close(), proxy?.close()]));

  /** A browser with no cookies. Whatever a page loads from elsewhere, or its policy blocks, fails the test. */
  async function newPage() {
    const page = await (await browser.newContext({ baseURL: `${proxy.url}/console/` })).newPage();
    page.setDefaultTimeout(20_000);
    page.on('request', (sent) => sent.url().startsWith(proxy.url) || complaints.push(sent.url()));
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('console', (message) => /Content Security Policy/.test(message.text()) && complaints.push(message.text()));
    return page;
  }

  const linkFor = async (who) => (await errand.platform.direct(who).command(who, 'console')).buttons[0]?.url;

  async function signIn(who, page) {
    await page.goto(await linkFor(who));
    await page.getByRole('button', { name: 'Sign in' }).click();
    await page.waitForURL('overview');
  }

  return { errand, newPage, linkFor, signIn };
}
