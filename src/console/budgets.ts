import { html } from 'hono/html';
import { type Budget, budgetsOf } from '../limits/limits.ts';
import type { Visit } from './visit.ts';
import { compact, panel, time } from './widgets.ts';

export async function budgetsPanel({ core, settings }: Visit) {
  const budgets = await budgetsOf(core, settings);
  const reset = budgets[0] && html`<small>They reset at ${time(budgets[0].resetsAt)}.</small>`;
  return panel('Budgets', html`<ul class="rows">${budgets.map(budgetHtml)}</ul>${reset}`);
}

const budgetHtml = ({ name, used, allowed }: Budget) =>
  html`<li class="budget ${used >= allowed && 'bad'}">
    <span>${name}</span><span class="quiet">${compact(used)} of ${compact(allowed)}</span>
    <progress aria-label="${name}" value="${used}" max="${allowed}"></progress>
  </li>`;
