import { html } from 'hono/html';
import { botNames } from '../admin/changes/bots.ts';
import { botNamed } from '../agent/bots.ts';
import type { Html } from '../http/page.ts';
import { formatCount } from '../support/text.ts';
import type { View, Visit } from './visit.ts';
import { badge, switcher, table } from './widgets.ts';

const PARTS = { tools: 'Tools', knowledge: 'Knowledge', mcp: 'MCP' };

export async function bots({ core, settings }: Visit): Promise<View> {
  const rows = await Promise.all(
    botNames(settings).map(async (name) => {
      const bot = botNamed(settings, name);
      return { name, bot, ...(await core.toolbox.toolsOf(bot, settings)) };
    }),
  );
  const list = table(rows, {
    Bot: ({ name, bot }) =>
      html`<a href="bots/${name}/tools"><b>${name}</b></a> ${!bot.enabled && badge('off')}<small>${bot.description}</small>`,
    Model: ({ bot }) => bot.model ?? core.env.ERRAND_MODEL ?? 'none',
    Tools: ({ tools, missing }) => [
      formatCount(tools.length),
      missing.map(({ server, reason }) => html`<small>${server}: ${reason}</small>`),
    ],
    MCP: ({ name, bot }) =>
      html`<a href="bots/${name}/mcp">${{ off: 'Off', key: 'With a key', url: 'By its URL' }[bot.mcp.access]}</a>`,
  });
  return { title: 'Bots', body: html`<div class="panel">${list}</div>` };
}

/** One of the pages of the bot that the address names. */
export const botPage =
  (part: keyof typeof PARTS, bodyOf: (visit: Visit, bot: string) => Promise<Awaited<Html>>) =>
  async (visit: Visit): Promise<View> => {
    const { bot = '' } = visit.query;
    botNamed(visit.settings, bot);
    const links = Object.entries(PARTS).map(([path, text]) => ({
      text,
      href: `bots/${bot}/${path}`,
      isCurrent: path === part,
    }));
    return { title: bot, aside: switcher(`Pages of ${bot}`, links), body: await bodyOf(visit, bot) };
  };
