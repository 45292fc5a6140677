import { html } from 'hono/html';
import { reveal } from '../approvals/arguments.ts';
import type { Html } from '../http/page.ts';
import { describeStatus } from '../reports/format.ts';
import type { CallStatus } from '../store/generated/enums.ts';
import { cut } from '../support/text.ts';
import { utcMinute } from '../support/time.ts';
import type { Visit } from './visit.ts';

export type Tone = 'good' | 'warn' | 'bad' | 'plain';
export type Content = Html | string | null | undefined | false | Content[];

const SHORT_JSON_CHARACTERS = 90;
const MAX_JSON_CHARACTERS = 20_000;

const TONES: Partial<Record<CallStatus, Tone>> = {
  succeeded: 'good',
  pending: 'warn',
  waiting: 'warn',
  failed: 'bad',
  unknown: 'bad',
  dismissed: 'bad',
};

export const badge = (text: string, tone: Tone = 'plain') => html`<span class="badge ${tone}">${text}</span>`;

export const statusBadge = (status: CallStatus) => badge(describeStatus(status), TONES[status]);

export const time = (at: Date) => html`<time datetime="${at.toISOString()}">${utcMinute(at)}</time>`;

export const person = (id: string, name?: string | null) =>
  name && name !== id ? html`<bdi>${name}</bdi><small>${id}</small>` : id;

export const panel = (title: string, body: Content) => html`<section class="panel"><h2>${title}</h2>${body}</section>`;

export const empty = (text: Content) => html`<p class="empty">${text}</p>`;

/** One line when it is short, and otherwise a line that opens. Hidden characters are spelt out. */
export function json(value: unknown): Content {
  const line = reveal(JSON.stringify(value));
  if (line === '{}') return undefined;
  if (line.length <= SHORT_JSON_CHARACTERS) return html`<code class="json">${line}</code>`;
  const whole = cut(reveal(JSON.stringify(value, null, 2)), MAX_JSON_CHARACTERS, '\n… The export has the rest.');
  return html`<details><summary><code class="json">${cut(line, SHORT_JSON_CHARACTERS)}</code></summary><pre>${whole}</pre></details>`;
}

/** The columns are given by their headings. On a phone each row becomes a block, unless its cells are `figures`. */
export function table<Row>(
  rows: Row[],
  columns: Record<string, (row: Row) => Content>,
  kind: 'records' | 'figures' = 'records',
) {
  const cellsOf = (row: Row) =>
    Object.entries(columns).map(([heading, cell]) => html`<td data-heading="${heading}"><div>${cell(row)}</div></td>`);
  return html`<table class="${kind}">
    <thead><tr>${Object.keys(columns).map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${cellsOf(row)}</tr>`)}</tbody>
  </table>`;
}

type Filter = { label: string; example?: string; options?: readonly string[]; type?: 'date' };

/** A form that reloads the page with its fields, by name, in the address. */
export function filters({ query }: Visit, fields: Record<string, Filter>) {
  const inputs = Object.entries(fields).map(([name, { label, example, options, type = 'text' }]) => {
    const choices = options?.map(
      (option) => html`<option ${option === query[name] ? 'selected' : ''}>${option}</option>`,
    );
    return choices
      ? html`<label>${label}<select name="${name}"><option value="">Any</option>${choices}</select></label>`
      : html`<label>${label}<input type="${type}" name="${name}" value="${query[name]}" placeholder="${example}" autocapitalize="off"></label>`;
  });
  return html`<form class="filters" role="search">${inputs}<button>Filter</button></form>`;
}

export const more = (href: string, label: string) =>
  html`<p class="more"><a class="button secondary" href="${href}">${label}</a></p>`;

/** Links of which one leads to the page that is open. */
export const switcher = (label: string, links: { text: string; href: string; isCurrent: boolean }[]) =>
  html`<nav class="switcher" aria-label="${label}">${links.map(
    ({ text, href, isCurrent }) => html`<a href="${href}" aria-current="${isCurrent ? 'page' : 'false'}">${text}</a>`,
  )}</nav>`;

/** `1.2M` */
export const compact = (count: number): string =>
  count.toLocaleString('en-US', { notation: 'compact', maximumFractionDigits: 1 });
