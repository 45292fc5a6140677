import { messageOf, UserError } from '../support/errors.ts';
import { counted } from '../support/text.ts';
import { type Contents, inHand } from './contents.ts';
import type { Download } from './download.ts';
import { pageLimitOf, withoutPageLimit } from './location.ts';
import { readSitemap, type Sitemap } from './sitemap.ts';

const MAX_SITEMAPS = 500;

const siteOf = (address: string) => new URL(address).hostname.replace(/^www\./, '');

/** One page, or the pages of a sitemap. The content tells which it is. `known` are the pages that it gave before. */
export async function webContents(location: string, known: string[], download: Download): Promise<Contents> {
  const url = withoutPageLimit(location);
  const file = await download(url);
  const sitemap = await readSitemap(file);
  if (!sitemap) {
    // A maintenance or sign-in page often comes with status 200, and must not take the place of a whole site.
    if (known.some((page) => page !== url)) throw new UserError('It gave an ordinary page in place of the sitemap.');
    return { items: [{ key: url, url, open: async () => inHand(file) }], warnings: [] };
  }

  // A sitemap speaks only for its own site, or it could send Errand to read the hosts that the operator allowed.
  const sites = [url, file.url].map(siteOf);
  const isOwn = (address: string) => sites.includes(siteOf(address));
  async function openPage(page: string) {
    const received = await download(page);
    if (!isOwn(received.url))
      throw new UserError(`Left out ${new URL(page).pathname}, which redirects to another site.`);
    return inHand(received);
  }

  const { pages, ...rest } = await pagesOf(sitemap, { base: file.url, isOwn }, pageLimitOf(location), download);
  if (pages.length === 0) throw new UserError(['The sitemap lists no page.', ...rest.warnings.slice(0, 1)].join(' '));
  return { items: pages.map((page) => ({ key: page, url: page, open: () => openPage(page) })), ...rest };
}

type Site = { base: string; isOwn(address: string): boolean };

async function pagesOf(root: Sitemap, { base, isOwn }: Site, limit: number, download: Download) {
  const pages = new Set<string>();
  const sitemaps = new Set<string>();
  const warnings: string[] = [];
  let strays = 0;

  function collect(listed: string[], into: Set<string>, most: number) {
    for (const text of listed) {
      if (into.size > most) return;
      const url = URL.parse(text.replace(/#.*/, ''), base)?.href;
      if (url && isOwn(url)) into.add(url);
      else strays++;
    }
  }
  function take(sitemap: Sitemap | undefined) {
    if (!sitemap) throw new UserError('The index lists something that is not a sitemap.');
    collect(sitemap.pages, pages, limit);
    collect(sitemap.sitemaps, sitemaps, MAX_SITEMAPS);
  }

  take(root);
  for (const inner of sitemaps) {
    if (pages.size > limit) break;
    await download(inner)
      .then(readSitemap)
      .then(take)
      .catch((error) => warnings.push(messageOf(error)));
  }
  const isPartial = warnings.length > 0;
  if (strays > 0) warnings.unshift(`Left out ${counted(strays, 'link')} to other sites.`);
  if (sitemaps.size > MAX_SITEMAPS) warnings.unshift(`Stopped after ${MAX_SITEMAPS} sitemaps.`);
  if (pages.size > limit) warnings.unshift(`Stopped at the limit of ${counted(limit, 'page')}. Raise it with pages=N.`);
  return { pages: [...pages].slice(0, limit), warnings, isPartial };
}
