import { html } from 'hono/html';
import { listSources, type Source } from '../knowledge/sources.ts';
import { formatCount } from '../support/text.ts';
import type { Visit } from './visit.ts';
import { badge, empty, type Tone, table, time } from './widgets.ts';

const TONES: Record<Source['state'], Tone> = { waiting: 'plain', reading: 'warn', ready: 'good', failed: 'bad' };

export async function knowledge({ core }: Visit, bot: string) {
  const sources = await listSources(core, bot);
  const list = table(sources, {
    Source: ({ location, error, warnings }) => [
      location,
      [error, ...warnings].map((note) => html`<small>${note}</small>`),
    ],
    State: ({ state, progress }) =>
      badge(progress ? `reading ${progress.done} of ${progress.total}` : state, TONES[state]),
    Documents: ({ documents }) => formatCount(documents),
    Passages: ({ passages }) => formatCount(passages),
    'Last read': ({ readAt }) => (readAt ? time(readAt) : 'never'),
  });
  return html`<div class="panel">${sources.length > 0 ? list : empty('This bot has no sources yet.')}</div>
    <p class="quiet"><code>/errand knowledge add</code> gives it a site or a file.</p>`;
}
