import { expect, test } from 'vitest';
import { webContents } from '../../src/knowledge/web.ts';

test("a sitemap's page may redirect within its site, and is left out if it leads to another", async () => {
  const redirects = { '/moved': 'https://www.shop.example/new', '/away': 'https://intranet.example/' };
  const listed = Object.keys(redirects).map((path) => `<url><loc>${path}</loc></url>`);
  async function download(address) {
    const redirect = redirects[new URL(address).pathname];
    const data = Buffer.from(redirect ? '<p>Words.' : `<urlset>${listed.join('')}</urlset>`);
    return { url: redirect ?? address, name: 'file', data };
  }
  const [moved, away] = (await webContents('https://shop.example/sitemap.xml', [], download)).items;
  expect(String((await (await moved.open()).read()).data)).toBe('<p>Words.');
  await expect(away.open()).rejects.toThrow('/away, which redirects to another site');
});
