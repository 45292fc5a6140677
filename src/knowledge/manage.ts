// What the knowledge commands share.
import { resolve } from 'node:path';
import { MAIN_BOT } from '../agent/bots.ts';
import type { Reply } from '../channel/content.ts';
import type { Caller } from '../commands/action.ts';
import { say } from '../commands/reply.ts';
import type { SettingsDocument } from '../settings/schema.ts';
import { audit } from '../store/audit.ts';
import { UserError } from '../support/errors.ts';
import { didYouMean } from '../support/text.ts';
import { describeSource } from './describe.ts';
import { withoutPageLimit } from './location.ts';
import { readHere } from './read-here.ts';
import { askForReading, KNOWLEDGE_CHANGED, listSources, type Source } from './sources.ts';

export const ON_ITS_WAY =
  'I am reading it, and will send you a direct message when I am done. `/errand knowledge list` shows the progress.';

export const isOperator = ({ core, person }: Caller): boolean => core.operator === person.id;

export const describeSources = ({ core }: Caller, sources: Source[]): string =>
  sources.map((source) => describeSource(source, core.env.ERRAND_EMBEDDING_MODEL !== undefined)).join('\n');

type BotDocument = NonNullable<SettingsDocument['bots']>[string];

export async function editBot({ core, person }: Caller, bot: string, edit: (settings: BotDocument) => void) {
  await core.settings.change(person.id, (document) => {
    const settings = document.bots?.[bot] ?? (bot === MAIN_BOT ? {} : undefined);
    if (!settings) throw new UserError(`"${bot}" is not one of your own bots. Add \`bot=${MAIN_BOT}\` to the command.`);
    edit(settings);
    document.bots = { ...document.bots, [bot]: settings };
  });
}

/** By its location as `knowledge list` shows it, or as it was typed when it was added. */
export async function findSource({ core }: Caller, bot: string, typed: string): Promise<Source> {
  const sources = await listSources(core, bot);
  const found =
    sources.find(({ location }) => location === typed) ??
    sources.find(({ location }) => [typed, resolve(typed)].includes(withoutPageLimit(location)));
  if (found) return found;
  const locations = sources.map(({ location }) => location);
  throw new UserError(
    `${bot} has no source "${typed}".${didYouMean(typed, locations)} See \`/errand knowledge list\`.`,
  );
}

/** Chat leaves the reading to the workers. A shell may have none to count on, and its user wants the outcome. */
export async function readAgain(caller: Caller, bot: string, sources: Source[]): Promise<Reply> {
  const { core, person } = caller;
  if (core.queues) {
    for (const { id } of sources) await askForReading(core, id, person.id);
    return say(ON_ITS_WAY);
  }
  await readHere(core, sources);
  const read = (await listSources(core, bot)).filter(({ id }) => sources.some((source) => source.id === id));
  return { markdown: describeSources(caller, read), failed: read.some(({ state }) => state === 'failed') };
}

export async function removeSource(caller: Caller, { id, bot, kind, location }: Source): Promise<void> {
  const { core, person } = caller;
  if (kind === 'upload') await audit(core.database, person.id, 'knowledge.remove', { bot, name: location });
  else {
    await editBot(caller, bot, (settings) => {
      settings.knowledge = settings.knowledge?.filter((other) => other !== location);
    });
  }
  await core.database.prisma.knowledgeSource.deleteMany({ where: { id } });
  await core.session.send(KNOWLEDGE_CHANGED);
}
