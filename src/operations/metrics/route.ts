import { timingSafeEqual } from 'hono/utils/buffer';
import { AggregatorRegistry } from 'prom-client';
import type { Core } from '../../core.ts';
import type { App } from '../../http/app.ts';
import { type Cursor, emptyHistogram, READ_SAMPLES, type Sample } from './samples.ts';

const METRICS = [
  ['errand_queue_wait_seconds', 'histogram', 'From storing a message until a worker began its turn.'],
  ['errand_turn_seconds', 'histogram', 'From the start of a turn to its answer, if it waited for no person.'],
  ['errand_turns_total', 'counter', 'Turns that ended.'],
  [
    'errand_model_failures_total',
    'counter',
    'Failed attempts to ask a model, even if a retry or the fallback answered.',
  ],
  ['errand_tool_calls_total', 'counter', 'Tool calls that ended.'],
  ['errand_tool_failures_total', 'counter', 'Tool calls that failed, or whose outcome stayed unknown.'],
  ['errand_open_turns', 'gauge', 'Turns that are queued, running or waiting for a person.'],
  ['errand_open_requests', 'gauge', 'Tool calls that wait for a person.'],
  ['errand_unsent_messages', 'gauge', 'Answers and cards that have yet to reach their chat.'],
  ['errand_overdue_seconds', 'gauge', 'How long the oldest work that no worker has taken is overdue.'],
] as const;

/** The totals and their cursor are one note, so that whichever of two scrapes writes last, they agree. */
type Tally = { cursor: Cursor; totals: Sample[] };

const NOTE = 'metrics';
const START: Tally = { cursor: { until: null, turns: [], calls: [] }, totals: [] };

function sumOf(samples: Sample[]): Sample[] {
  const sums = new Map<string, Sample>();
  for (const sample of samples) {
    const series = JSON.stringify([sample.name, sample.labels]);
    sums.set(series, { ...sample, value: sample.value + (sums.get(series)?.value ?? 0) });
  }
  return [...sums.values()];
}

async function scrape({ database, notes }: Core): Promise<Sample[]> {
  const { cursor, totals } = (await notes.get<Tally>(NOTE)) ?? START;
  const [read] = await database.run(READ_SAMPLES, cursor.until, cursor.turns, cursor.calls);
  if (!read) return totals;
  const tally: Tally = { cursor: read.cursor, totals: sumOf([...totals, ...read.old]) };
  await notes.set(NOTE, tally);
  return [...tally.totals, ...read.recent];
}

function registryOf(samples: Sample[]) {
  const metrics = METRICS.map(([name, type, help]) => {
    const own = samples.filter((sample) => sample.name.startsWith(name));
    const all = type === 'histogram' ? [...emptyHistogram(name), ...own] : own;
    const values = all.map(({ name: metricName, labels, value }) => ({ metricName, labels, value }));
    return { name, type, help, aggregator: 'sum', values };
  });
  return AggregatorRegistry.aggregate([metrics]);
}

export function metricsRoute(app: App, core: Core, token: string): void {
  app.get('/metrics', async (context) => {
    if (!(await timingSafeEqual(`Bearer ${token}`, context.req.header('authorization') ?? ''))) {
      return context.text('Send ERRAND_METRICS_TOKEN as a bearer token.', 401, { 'www-authenticate': 'Bearer' });
    }
    const registry = registryOf(await scrape(core));
    return context.body(await registry.metrics(), 200, { 'content-type': registry.contentType });
  });
}
