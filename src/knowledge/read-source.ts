import type { Core } from '../core.ts';
import { toLabel } from '../documents/document.ts';
import { readDocument } from '../documents/read.ts';
import { namesKey } from '../settings/address-keys.ts';
import type { KnowledgeSource } from '../store/generated/client.ts';
import { messageOf } from '../support/errors.ts';
import { allEnded } from '../support/promises.ts';
import { type Contents, type Item, inHand } from './contents.ts';
import { downloader } from './download.ts';
import { localContents } from './local.ts';
import { saveDocument } from './save-document.ts';
import { webContents } from './web.ts';

const AT_ONCE = 4;
const PROGRESS_EVERY_MS = 500;

export type Outcome = { error?: string; warnings: string[] };

async function contentsOf(
  { outbound }: Core,
  source: KnowledgeSource,
  known: string[],
  signal: AbortSignal,
): Promise<Contents> {
  const { location, upload, mediaType } = source;
  if (upload) {
    const file = { name: location, mediaType: mediaType ?? undefined, data: upload };
    return { items: [{ key: location, open: async () => inHand(file) }], warnings: [] };
  }
  return source.kind === 'web'
    ? webContents(location, known, downloader(outbound.guarded, signal))
    : localContents(location);
}

/**
 * Brings a source's documents up to date. Whatever cannot be read keeps its old content, and is named in the outcome.
 * It throws only when storage fails or `signal` aborts; the next attempt then skips what this one finished.
 */
export async function readSource(core: Core, source: KnowledgeSource, signal: AbortSignal): Promise<Outcome> {
  const { knowledgeDocument, knowledgeSource } = core.database.prisma;
  const sourceId = source.id;
  await knowledgeDocument.deleteMany({ where: { sourceId, size: null } });
  const select = { id: true, key: true, fingerprint: true, warnings: true };
  const stored = new Map((await knowledgeDocument.findMany({ where: { sourceId }, select })).map((it) => [it.key, it]));
  const contents = await contentsOf(core, source, [...stored.keys()], signal).catch(messageOf);
  if (typeof contents === 'string') return { error: contents, warnings: [] };

  const failures: string[] = [];
  const warnings: string[] = [];

  async function readIfChanged(item: Item) {
    const { fingerprint, read } = await item.open();
    if (fingerprint === stored.get(item.key)?.fingerprint) return undefined;
    const file = await read();
    const { title, warnings, sections } = await readDocument(file);
    const name = toLabel(file.name);
    return { fingerprint, title: title ?? name, sections, warnings: warnings.map((text) => `${name}: ${text}`) };
  }

  async function update(item: Item) {
    const { key } = item;
    // Everyone who asks sees a passage's address, so one with a key in it is left out.
    const url = item.url && !namesKey(item.url) ? item.url : undefined;
    const old = stored.get(key);
    const fresh = await readIfChanged(item).catch((error) => void failures.push(messageOf(error)));
    warnings.push(...((fresh ?? old)?.warnings ?? []));
    if (!fresh) return;
    const { fingerprint, title } = fresh;
    await saveDocument(core.database, { sourceId, key, url, fingerprint, title, replaces: old?.id }, fresh, signal);
  }

  const total = contents.items.length;
  const waiting = contents.items.values();
  let done = 0;
  let reportedAt = 0;
  async function takeTurns() {
    for (const item of waiting) {
      signal.throwIfAborted();
      if (Date.now() - reportedAt > PROGRESS_EVERY_MS) {
        reportedAt = Date.now();
        await knowledgeSource.update({ where: { id: sourceId }, data: { done, total }, select: { id: true } });
      }
      await update(item);
      done++;
    }
  }
  await allEnded(Array.from({ length: AT_ONCE }, takeTurns));
  if (failures.length === total) return { error: failures[0], warnings: failures.slice(1) };

  for (const { key } of contents.items) stored.delete(key);
  const gone = contents.isPartial ? [] : [...stored.values()].map(({ id }) => id);
  await core.database.prisma.$executeRaw`DELETE FROM "KnowledgeDocument" WHERE id = ANY(${gone})`;
  return { warnings: [...contents.warnings, ...failures, ...warnings] };
}
