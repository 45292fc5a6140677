import { z } from 'zod';
import { suggestBots } from '../admin/bot-argument.ts';
import { botNamed, MAIN_BOT } from '../agent/bots.ts';
import type { Caller } from '../commands/action.ts';
import { command } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import { UserError } from '../support/errors.ts';
import { describePassage } from './describe.ts';
import { DEFAULT_PAGES, MAX_PAGES } from './location.ts';
import { describeSources, findSource, readAgain, removeSource } from './manage.ts';
import { listSources } from './sources.ts';

const SHOWN_PASSAGES = 3;

const bot = z.string().describe('The bot, if not the one here').optional();
const source = z.string().describe('As knowledge list shows it');

/** An admin also manages a bot that is switched off, or not open to them. */
function nameOf({ core, settings, place }: Caller, named?: string): string {
  const boundTo = (id = '') => Object.keys(settings.bots).find((name) => settings.bots[name]?.channels.includes(id));
  const name = named ?? core.chosenBot ?? boundTo(place.channel) ?? boundTo(place.space) ?? MAIN_BOT;
  botNamed(settings, name);
  return name;
}

const locations = async (caller: Caller) =>
  (await listSources(caller.core, nameOf(caller))).map(({ location }) => location);
const nothingYet = (name: string) => `${name} has no knowledge yet. Give it some with \`/errand knowledge add\`.`;

const add = command({
  name: 'knowledge add',
  summary: 'Teach a bot a file, a page or a sitemap',
  access: 'admin',
  input: z.object({
    source: z.string().describe('An address, unless you attach a file').optional(),
    pages: z.coerce
      .number()
      .int()
      .min(1)
      .max(MAX_PAGES)
      .describe(`A sitemap's page limit (${DEFAULT_PAGES})`)
      .optional(),
    bot,
  }),
  takesFile: true,
  suggest: { bot: suggestBots },
  async run({ source, pages, bot }, context) {
    const name = nameOf(context, bot);
    const { addLocation, addUpload } = await import('./add.ts');
    if (source && context.attachment) throw new UserError('Give an address or a file, one at a time.');
    if (source) return addLocation(context, name, source, pages);
    if (context.attachment) return addUpload(context, name, context.attachment);
    throw new UserError('Give an address, or mention me in a message that says `knowledge add` and has a file.');
  },
});

const list = command({
  name: 'knowledge list',
  summary: "List a bot's sources and their progress",
  access: 'admin',
  input: z.object({ bot }),
  suggest: { bot: suggestBots },
  async run({ bot }, context) {
    const name = nameOf(context, bot);
    const sources = await listSources(context.core, name);
    return sources.length > 0 ? { markdown: describeSources(context, sources) } : say(nothingYet(name));
  },
});

const refresh = command({
  name: 'knowledge refresh',
  summary: 'Read a source again, or all of them',
  access: 'admin',
  input: z.object({ source: source.optional(), bot }),
  suggest: { source: locations, bot: suggestBots },
  async run({ source, bot }, context) {
    const name = nameOf(context, bot);
    const sources = source ? [await findSource(context, name, source)] : await listSources(context.core, name);
    return sources.length > 0 ? readAgain(context, name, sources) : say(nothingYet(name));
  },
});

const remove = command({
  name: 'knowledge remove',
  summary: 'Make a bot forget a source',
  access: 'admin',
  input: z.object({ source, bot }),
  suggest: { source: locations, bot: suggestBots },
  async run({ source, bot }, context) {
    const found = await findSource(context, nameOf(context, bot), source);
    await removeSource(context, found);
    return say(`Removed ${found.location} from ${found.bot}.`);
  },
});

const search = command({
  name: 'knowledge search',
  summary: 'Show the passages that a question finds',
  access: 'admin',
  input: z.object({ query: z.string().describe('A question or keywords'), bot }),
  rest: 'query',
  suggest: { bot: suggestBots },
  async run({ query, bot }, context) {
    // The query takes the rest of the line, and so also a bot that is named there.
    const [naming = '', named = bot] = /(?:^|\s)bot=(\S+)/.exec(query) ?? [];
    const name = nameOf(context, named);
    const { knowledge } = context.core;
    if (!(await knowledge.has(name))) return say(nothingYet(name));
    const passages = await knowledge.search(name, query.replace(naming, ''), SHOWN_PASSAGES);
    if (passages.length === 0) return say(`Nothing that ${name} knows matches that.`);
    return { markdown: passages.map(describePassage).join('\n\n') };
  },
});

export const knowledgeCommands = [add, list, refresh, remove, search];
