import { html } from 'hono/html';
import { formatDuration } from '../reports/format.ts';
import { failuresOf, meanApprovalMsOf, readUsage, type Share, tokensOf, usageFilter } from '../reports/usage.ts';
import { formatCount } from '../support/text.ts';
import { budgetsPanel } from './budgets.ts';
import { chart, type Measure } from './chart.ts';
import { healthOf } from './health.ts';
import { linkTo, parseQuery, type View, type Visit } from './visit.ts';
import { badge, type Content, compact, empty, panel, person, switcher, table } from './widgets.ts';

const PERIODS = [7, 30, 90];
const TOP = 8;

const CHARTS: Measure[] = [
  { title: 'Turns', of: ({ turns }) => turns, format: formatCount },
  { title: 'Tokens', of: tokensOf, format: compact },
  { title: 'Tool calls', of: ({ calls }) => calls, format: formatCount },
  { title: 'Failures', of: failuresOf, format: formatCount, tone: 'bad' },
  { title: 'Mean time to approval', of: meanApprovalMsOf, format: (ms) => (ms ? formatDuration(ms) : '–') },
];

const TURN_COLUMNS = {
  Turns: (share: Share) => compact(share.turns),
  Tokens: (share: Share) => compact(tokensOf(share)),
};

const CALL_COLUMNS = {
  Calls: (share: Share) => compact(share.calls),
  Failed: (share: Share) => compact(share.failedCalls),
};

export async function overview(visit: Visit, readiness: Response): Promise<View> {
  const { core, settings } = visit;
  const filter = parseQuery(usageFilter, visit);
  const [usage, health, budgets] = await Promise.all([
    readUsage(core.database, filter),
    healthOf(core, settings, readiness),
    budgetsPanel(visit),
  ]);
  const connections = health.map(
    ({ name, state, tone, detail }) => html`<li><div>${name}<small>${detail}</small></div>${badge(state, tone)}</li>`,
  );
  const periods = PERIODS.map((days) => ({
    text: `${days} days`,
    href: linkTo('overview', { ...filter, days }),
    isCurrent: days === filter.days,
  }));
  return {
    title: filter.bot ? `Overview of ${filter.bot}` : 'Overview',
    aside: switcher('Period', periods),
    body: html`
      <div class="charts">${CHARTS.map((measure) => chart(usage, measure))}</div>
      <div class="columns">${panel('Connections', html`<ul class="rows">${connections}</ul>`)}${budgets}</div>
      <div class="columns">
        ${ranking('Bots', usage.bot, { Bot: ({ name }) => html`<a href="${linkTo('overview', { ...filter, bot: name })}">${name}</a>`, ...TURN_COLUMNS })}
        ${ranking('People', usage.person, { Person: ({ name, label }) => person(name, label), ...TURN_COLUMNS })}
        ${ranking('Tools', usage.tool, { Tool: ({ name }) => html`<a href="${linkTo('audit', { tool: name })}">${name}</a>`, ...CALL_COLUMNS })}
      </div>`,
  };
}

const ranking = (title: string, shares: Share[], columns: Record<string, (share: Share) => Content>) =>
  panel(title, shares.length > 0 ? table(shares.slice(0, TOP), columns, 'figures') : empty('Nothing in this period.'));
