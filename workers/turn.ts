import { platformOf } from '../src/channel/message.ts';
import { createAttendant } from '../src/conversation/attendant.ts';
import type { Core } from '../src/core.ts';
import type { Queues } from '../src/queue/queue.ts';
import { pause } from '../src/support/time.ts';
import { sweep } from './sweep.ts';

export const TURNS = 'turns';

/** A turn mostly waits, so one process takes enough of them that those stuck on a slow server leave room for the rest. */
const CONCURRENCY = 2000;
/** Longer than a call's default time-out, and shorter than the 30 s after which orchestrators kill. */
const DRAIN_MS = 20_000;

/** The workers role. On closing, turns get time to finish; any that do not resume elsewhere from their last step. */
export function startWorkers(core: Core, queues: Queues): { close(): Promise<void> } {
  const attendant = createAttendant(core);
  const closing = new AbortController();
  const within = [...core.adapters.keys()];
  const serves = (conversation: string) => core.adapters.has(platformOf(conversation));
  const worker = queues.work(TURNS, (conversation) => {
    // What a full worker leaves, a sweep with room finds.
    if (serves(conversation) && attendant.visiting.size < CONCURRENCY) void attendant.attend(conversation);
  });
  const swept = sweep(core, attendant, { within, concurrency: CONCURRENCY, signal: closing.signal });
  const background = core.features.map((feature) =>
    feature.work?.(core, closing.signal).catch((error) => core.log.error({ error }, 'Background work ended')),
  );

  return {
    async close() {
      closing.abort();
      await Promise.race([Promise.all([attendant.drain(), worker.close(), swept, ...background]), pause(DRAIN_MS)]);
    },
  };
}
