import { existsSync } from 'node:fs';
import type { Core } from '../core.ts';
import { pause } from '../support/time.ts';
import { askForReading, listSources, matchSettings, type Source } from './sources.ts';

/** A large folder holds up a server's start only this long. The rest is read while it serves. */
const START_WAIT_MS = 3000;

/** Reads the local sources, which only this process may have, and the addresses that have no content yet. */
export async function readListedSources(core: Core): Promise<void> {
  await matchSettings(core);
  const bots = Object.entries(core.settings.known().bots).filter(([, { knowledge }]) => knowledge.length > 0);
  const sources = (await Promise.all(bots.map(([bot]) => listSources(core, bot)))).flat();
  // A machine without a folder leaves alone what another machine read from it.
  const due = sources.filter(({ kind, location, readAt }) => !readAt || (kind === 'local' && existsSync(location)));
  if (!core.queues) return readHere(core, due);

  for (const { id, kind, state } of due) if (kind === 'web' && state === 'failed') await askForReading(core, id);
  const local = due.filter(({ kind }) => kind === 'local');
  const reading = readHere(core, local).catch((error) => core.log.warn({ error }, 'Could not read local knowledge'));
  await Promise.race([reading, pause(START_WAIT_MS)]);
}

/** Reads sources now, without the queue, and logs those that fail. */
export async function readHere(core: Core, sources: Source[]): Promise<void> {
  if (sources.length === 0) return;
  const { ingestHere } = await import('./ingest.ts');
  for (const { id } of sources) await ingestHere(core, id);
  if (!core.queues && core.env.ERRAND_EMBEDDING_MODEL) {
    await (await import('./embed-passages.ts')).embedPassages(core, new AbortController().signal);
  }
  const failed = await core.database.prisma.knowledgeSource.findMany({
    where: { id: { in: sources.map(({ id }) => id) }, error: { not: null } },
    select: { bot: true, kind: true, location: true, error: true },
  });
  for (const { bot, kind, location, error } of failed) {
    // An address's path or query can hold a secret.
    core.log.warn({ bot, source: kind === 'web' ? new URL(location).host : location }, `Knowledge not read. ${error}`);
  }
}
