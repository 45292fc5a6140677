import { notify, plainAnswer } from '../channel/outbox.ts';
import type { Core } from '../core.ts';
import { escapeMarkdown } from '../markdown/escape.ts';
import { clean } from '../store/clean.ts';
import { exclusively } from '../store/exclusively.ts';
import { cut } from '../support/text.ts';
import { describeSource } from './describe.ts';
import { readSource } from './read-source.ts';
import { askForReading, KNOWLEDGE_CHANGED, listSources } from './sources.ts';

const MAX_WARNINGS = 5;
const MAX_PROBLEM_CHARACTERS = 400;

const lockOf = (id: number) => `knowledge:${id}`;

/** Reads a source if it is due and nobody else is reading it. Says whether it had the turn. */
export async function ingestIfFree(core: Core, id: number, signal: AbortSignal): Promise<boolean> {
  const lock = await core.session.tryLock(lockOf(id));
  if (lock) await ingest(core, id, AbortSignal.any([signal, lock.lost])).finally(lock.unlock);
  return lock !== undefined;
}

/** Reads a source in this process, after anyone else who is reading it. It becomes due only under the lock. */
export const ingestHere = (core: Core, id: number): Promise<void> =>
  exclusively(core, lockOf(id), new AbortController().signal, async (signal) => {
    await askForReading(core, id);
    await ingest(core, id, signal);
  });

/** The source stays due until the last statement, so after a crash or an outage it is read again. */
async function ingest(core: Core, id: number, signal: AbortSignal): Promise<void> {
  const { knowledgeSource } = core.database.prisma;
  const source = await knowledgeSource.findUnique({ where: { id } });
  if (!source || source.answered >= source.asked) return;
  const { bot, asked } = source;

  await knowledgeSource.updateMany({ where: { id }, data: { done: 0, total: 0 } });
  const outcome = await readSource(core, source, signal).catch(async (error) => {
    const wasRemoved = (await knowledgeSource.count({ where: { id } })) === 0;
    if (!wasRemoved) throw error;
  });
  if (!outcome) return;
  signal.throwIfAborted();

  const error = outcome.error && cut(outcome.error, MAX_PROBLEM_CHARACTERS);
  const warnings = outcome.warnings.slice(0, MAX_WARNINGS).map((text) => cut(text, MAX_PROBLEM_CHARACTERS));
  if (outcome.warnings.length > MAX_WARNINGS) warnings.push(`And ${outcome.warnings.length - MAX_WARNINGS} more.`);
  const ended = { ...clean({ error: error ?? null, warnings }), ...(!error && { readAt: new Date() }) };
  await knowledgeSource.updateMany({ where: { id }, data: ended });
  await core.session.send(KNOWLEDGE_CHANGED);

  const now = source.notify && (await listSources(core, bot)).find((other) => other.id === id);
  if (source.notify && now) {
    const line = describeSource({ ...now, state: error ? 'failed' : 'ready', progress: null }, false);
    await notify(core, source.notify, plainAnswer(`Knowledge of ${escapeMarkdown(bot)}:\n${line}`));
  }
  // Whoever asked during this reading is told of the next.
  await core.database.prisma.$executeRaw`
    UPDATE "KnowledgeSource" SET answered = ${asked}, total = NULL, notify = CASE WHEN asked > ${asked} THEN notify END
    WHERE id = ${id}`;
}
