import { html } from 'hono/html';
import type { Totals, Usage } from '../reports/usage.ts';
import type { Tone } from './widgets.ts';

const HEIGHT = 100;
/** So that a day with anything at all can be told from a day with nothing. */
const SHORTEST_BAR = 4;

export type Measure = { title: string; of(totals: Totals): number; format(value: number): string; tone?: Tone };

const dayOf = (day: Date) => day.toLocaleDateString('en-GB', { day: 'numeric', month: 'short', timeZone: 'UTC' });

/** The period's figure, over a bar for each day. */
export function chart({ total, days }: Usage, { title, of, format, tone }: Measure) {
  const peak = Math.max(...days.map(of));
  const labels = days.map(({ day }) => dayOf(day));
  const bars = days.map((totals, index) => {
    const height = of(totals) > 0 ? Math.max(SHORTEST_BAR, Math.round((of(totals) / peak) * HEIGHT)) : 0;
    return html`<g><title>${labels[index]}: ${format(of(totals))}</title><rect class="day" x="${index}" width="1" height="${HEIGHT}"/><rect x="${index}.15" y="${HEIGHT - height}" width=".7" height="${height}"/></g>`;
  });
  return html`<figure class="panel chart ${tone}">
    <figcaption>${title}<strong>${format(of(total))}</strong></figcaption>
    <svg viewBox="0 0 ${days.length} ${HEIGHT}" preserveAspectRatio="none" role="img" aria-label="${title} by day, at most ${format(peak)}">${bars}</svg>
    <small><span>from ${labels[0]}</span><span>${peak > 0 && `peak ${format(peak)}`}</span></small>
  </figure>`;
}
