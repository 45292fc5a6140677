import { setImmediate as breathe } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { Parser } from 'htmlparser2';
import { type DocumentFile, MEGABYTE } from '../documents/document.ts';
import { UserError } from '../support/errors.ts';

export type Sitemap = { pages: string[]; sitemaps: string[] };

/** The protocol's own limit. */
const MAX_SITEMAP_BYTES = 50 * MEGABYTE;
const SLICE_BYTES = 128 * 1024;
const ROOT = /^\s*(?:<[?!][^>]*>\s*)*<(?:\w+:)?(?:urlset|sitemapindex)[\s>/]/;

/** What a sitemap or a sitemap index lists, in XML or text, zipped or not. Nothing for any other file. */
export async function readSitemap({ name, data: received }: DocumentFile): Promise<Sitemap | undefined> {
  const data = received[0] === 0x1f && received[1] === 0x8b ? await unzip(name, received) : received;
  const decoder = new TextDecoder();
  if (/sitemap.*\.txt/i.test(name)) return { pages: decoder.decode(data).match(/\S+/g) ?? [], sitemaps: [] };
  if (!ROOT.test(decoder.decode(data.subarray(0, SLICE_BYTES)).replace(/<!--.*?(?:-->|$)/gs, ''))) return undefined;

  const sitemap: Sitemap = { pages: [], sitemaps: [] };
  const open: string[] = [];
  let text = '';
  const parser = new Parser(
    {
      onopentagname(tag) {
        open.push(tag.replace(/^\w+:/, ''));
        if (open.length > 100) throw new UserError(`Cannot read ${name}: its elements are nested too deeply.`);
        text = '';
      },
      ontext: (more) => (text += more),
      onclosetag() {
        // An image's or a video's `loc` lies deeper.
        if (open.pop() !== 'loc' || open.length !== 2) return;
        sitemap[open[0] === 'urlset' ? 'pages' : 'sitemaps'].push(text.trim());
      },
    },
    { xmlMode: true },
  );
  for (let start = 0; start < data.length; start += SLICE_BYTES) {
    parser.write(decoder.decode(data.subarray(start, start + SLICE_BYTES), { stream: true }));
    await breathe();
  }
  return sitemap;
}

const unzip = (name: string, data: Uint8Array) =>
  promisify(gunzip)(data, { maxOutputLength: MAX_SITEMAP_BYTES }).catch(() => {
    throw new UserError(`Cannot read ${name}: it is damaged, or unzips to over ${MAX_SITEMAP_BYTES / MEGABYTE} MB.`);
  });
