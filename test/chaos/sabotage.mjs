// Loaded into Errand's processes with --import, to take one safeguard out and show that the proof then fails.
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';

const EDITS = {
  // A call that is found running is sent again, as if its start had never been recorded.
  ledger: { 'agent/settle-calls.js': [['const isRepeatable = ', 'const isRepeatable = true || ']] },
  // Any worker may take any conversation, and no write is fenced.
  lease: {
    'conversation/lease.js': [
      ['"leaseOwner" IS NULL OR', 'true OR'],
      ['fence = $2', '$2::int > 0'],
    ],
  },
  policy: { 'agent/ruling.js': [['=> rule({', "=> ((facts) => ({ ...rule(facts), verdict: 'run' }))({"]] },
  order: { 'conversation/attendant.js': [['of lease.turns)', 'of lease.turns.toReversed())']] },
  // A card loses its buttons, but never shows how its call ended.
  edits: { 'channel/deliver.js': [['if (mayBeOutdated)', "if (mayBeOutdated && calls[0].status !== 'succeeded')"]] },
  // A dead worker keeps its conversations.
  takeover: { 'conversation/lease.js': [['OR pg_try_advisory', 'OR false AND pg_try_advisory']] },
};

if (isMainThread) register(import.meta.url);

export async function load(url, context, next) {
  const loaded = await next(url, context);
  const [, edits] = Object.entries(EDITS[process.env.CHAOS_WITHOUT]).find(([file]) => url.endsWith(file)) ?? [];
  if (!edits) return loaded;
  let source = String(loaded.source);
  for (const [before, after] of edits) {
    if (!source.includes(before)) throw new Error(`${url} no longer holds ${before}`);
    source = source.replaceAll(before, () => after);
  }
  return { ...loaded, source };
}
