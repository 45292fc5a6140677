// The last step of adding a server: which of its tools a bot gets.

import { botNamed } from '../agent/bots.ts';
import { type Button, CARD_LIMITS, type Field, type Reply } from '../channel/content.ts';
import type { Action, Caller } from '../commands/action.ts';
import { say } from '../commands/reply.ts';
import { UserError } from '../support/errors.ts';
import { counted, cut } from '../support/text.ts';
import { NO_TOOLS } from '../tools/bot-tools.ts';
import { catalogueOf } from './catalogue.ts';
import { isOn, setTool, switchTools } from './changes/tools.ts';
import { card, change, stepState } from './steps.ts';

/** As much as the smallest native form holds. */
const TOOLS_PER_FIELD = 25;
const TOOLS_PER_PAGE = 4 * TOOLS_PER_FIELD;
const MAX_PAGES = CARD_LIMITS.sections * CARD_LIMITS.buttonsPerSection;
const MAX_NAMED_CHARS = 2000;

/** The tools as the admin was shown them, whatever the server lists by the time that they choose. */
type Offer = { server: string; bot: string; names: string[]; readOnly: string[] };
const offers = stepState<Offer>('pick-tools');
/** The options that a form opened with, so that saving it leaves other admins' changes alone. */
const ticks = stepState<string[]>('pick-ticks');

const chunks = <Item>(items: Item[], size: number): Item[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) => items.slice(index * size, (index + 1) * size));

const rangeOf = (names: string[]) =>
  [...new Set([names[0], names.at(-1)])].map((name = '') => cut(name, 20)).join(' to ');

export async function offerTools({ core, settings }: Caller, server: string, bot: string): Promise<Reply> {
  botNamed(settings, bot);
  const { tools, problem = NO_TOOLS } = await catalogueOf(core, server);
  const usable = tools.filter(({ setAside }) => !setAside);
  if (usable.length === 0) throw new UserError(tools[0]?.setAside ?? problem);
  const names = usable.map(({ name }) => name);
  const readOnly = usable.filter(({ hints }) => hints.readOnlyHint === true).map(({ name }) => name);
  const token = await offers.save(core, { server, bot, names, readOnly });

  const buttons: Button[] = [
    { label: 'All', style: 'primary', action: `pick-all:${token}` },
    { label: 'Choose', action: names.length > TOOLS_PER_PAGE ? `pick-pages:${token}` : `pick-page:${token}:0` },
  ];
  const trusting = {
    text: `The server calls ${readOnly.length} of them read-only. If you trust it, give all, and let these run without asking:`,
    note: cut(readOnly.join(', '), MAX_NAMED_CHARS, '… (/errand tool list marks them all)'),
    buttons: [{ label: 'All, read-only unasked', action: `pick-all:${token}:trusted` }],
  };
  const text = `Which does ${bot} get? A tool asks before it runs, until you say otherwise.`;
  return card(
    `${server} has ${counted(names.length, 'tool')}`,
    text,
    buttons,
    ...(readOnly.length > 0 ? [trusting] : []),
  );
}

function pageButtons({ names }: Offer, token: string): Button[] {
  const pages = chunks(names, TOOLS_PER_PAGE);
  return pages.map((page, index) => ({ label: rangeOf(page), action: `pick-page:${token}:${index}` }));
}

const pageOf = ({ names }: Offer, page: string) => chunks(names, TOOLS_PER_PAGE)[Number(page)] ?? [];

function summary({ core }: Caller, { server, bot, names }: Offer): string {
  const { tools } = botNamed(core.settings.known(), bot);
  const count = names.filter((name) => isOn(tools, `${server}/${name}`)).length;
  return `${bot} has ${count} of the ${counted(names.length, 'tool')} of ${server}.`;
}

export const pickActions: Record<string, Action> = {
  async 'pick-all'(context, [token, trusted]) {
    const offer = await offers.read(context.core, token);
    const { server, bot } = offer;
    const unasked = trusted ? offer.readOnly : [];
    await change(context, (document) => {
      switchTools(document, bot, [`${server}/*`], true);
      for (const name of unasked) setTool(document, bot, `${server}/${name}`, { confirm: false, readOnly: true });
    });
    const asking = trusted ? ` Running without asking: ${counted(unasked.length, 'tool')}.` : '';
    return say(`${summary(context, offer)}${asking} Change any with \`/errand tool set\`.`);
  },

  async 'pick-pages'({ core }, [token = '']) {
    const pages = pageButtons(await offers.read(core, token), token).slice(0, MAX_PAGES);
    const [first = [], ...others] = chunks(pages, CARD_LIMITS.buttonsPerSection);
    const text = 'Open a page, or name the tools: /errand tool on SERVER/get_* SERVER/search';
    return card('Choose tools', text, first, ...others.map((buttons) => ({ text: 'More pages', buttons })));
  },

  async 'pick-page'({ core, settings }, [token, page = '']) {
    const offer = await offers.read(core, token);
    const { tools } = botNamed(settings, offer.bot);
    // A name can be longer than an option's value may be, so options are numbered.
    const options = pageOf(offer, page).map((name, index) => ({ value: `n${index}`, label: name }));
    const ticked = options.filter(({ label }) => isOn(tools, `${offer.server}/${label}`)).map(({ value }) => value);
    const fields = chunks(options, TOOLS_PER_FIELD).map(
      (options, index): Field => ({
        name: `tools${index}`,
        type: 'choices',
        label: offer.names.length > TOOLS_PER_FIELD ? rangeOf(options.map(({ label }) => label)) : 'Tools',
        options,
        initial: options.map(({ value }) => value).filter((value) => ticked.includes(value)),
        optional: true,
      }),
    );
    const action = `pick-save:${token}:${page}:${await ticks.save(core, ticked)}`;
    return { form: { action, title: `Tools for ${offer.bot}`, submitLabel: 'Save', fields } };
  },

  async 'pick-save'(context, [token = '', page = '', ticksToken]) {
    const offer = await offers.read(context.core, token);
    const ticked = await ticks.read(context.core, ticksToken);
    const chosen = Object.values(context.values ?? {}).flat();
    await change(context, (document) => {
      for (const [index, name] of pageOf(offer, page).entries()) {
        const on = chosen.includes(`n${index}`);
        if (on !== ticked.includes(`n${index}`)) switchTools(document, offer.bot, [`${offer.server}/${name}`], on);
      }
    });
    const next = pageButtons(offer, token)[Number(page) + 1];
    const text = summary(context, offer);
    return next ? card('Saved', text, [{ ...next, label: 'Next page' }]) : say(text);
  },
};
