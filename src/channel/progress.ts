import { checkLease, type Lease, LeaseLost } from '../conversation/lease.ts';
import { saveProgress, saveTurn } from '../conversation/save-turn.ts';
import type { Turn } from '../conversation/turn.ts';
import { adapterFor, type Core } from '../core.ts';
import type { Json } from '../support/json.ts';
import { isOverloaded } from '../support/load.ts';
import type { OnScreen } from './adapter.ts';
import type { Answer } from './content.ts';
import { newEntry } from './outbox.ts';
import { RateLimited, Refused } from './send-error.ts';

/** A turn that ends sooner needs no sign of life, and spends none of the platform's rate limits on one. */
const QUIET_MS = 400;

/** In a process with no time to spare, progress would only delay the answers, so it comes this seldom. */
const PATIENCE_MS = 2000;

export interface Progress {
  /** An earlier run of the turn began it, whose last edit may still be on its way. So it must not become the answer. */
  isInherited: boolean;
  /** There is something new to show. */
  changed(): void;
  /** Stops updating, and says what is on screen. Safe to repeat. */
  end(): Promise<OnScreen<Json> | undefined>;
}

/**
 * Has the progress that a crash left of other turns taken down. An adapter that looks for a message whose opening was in
 * doubt could otherwise take theirs for this turn's, and one answer would overwrite the other.
 */
export async function clearOthersProgress(lease: Lease, turn: Turn): Promise<void> {
  for (const other of lease.turns) {
    if (other === turn || other.status !== 'open' || other.progress === null) continue;
    const replaces = { shown: other.progress, stale: true };
    other.progress = null;
    // Its next display needs a key of its own.
    other.waits += 1;
    await saveTurn(lease, other, { outbox: [newEntry(other.message.place.replyTo, { kind: 'clear', replaces })] });
  }
}

/** Keeps a turn's answer so far on screen: one update in flight, no faster than the platform likes, newest state only. */
export function showProgress(core: Core, lease: Lease, turn: Turn, soFar: () => Answer): Progress {
  const to = turn.message.place.replyTo;
  // A delegate shows as a status line of the turn that asked it.
  const display = turn.message.parent ? undefined : adapterFor(core, to.platform).progress;
  const key = `p-${turn.id}-${turn.waits}`;
  let onScreen: OnScreen<Json> | undefined = turn.progress === null ? undefined : { shown: turn.progress, stale: true };
  let outdated = true;
  let ended = false;
  let shownAt = 0;
  const begunAt = Date.now();
  let updating: Promise<void> | undefined;
  let timer = display && setTimeout(tick, QUIET_MS);

  async function remember(shown: Json, { isNew = false } = {}) {
    onScreen = { shown, stale: true };
    turn.progress = shown;
    await saveProgress(lease, turn).catch(async (error) => {
      // The next worker may have looked for it before it arrived.
      if (isNew && error instanceof LeaseLost) await display?.clear(to, { shown, stale: false });
      throw error;
    });
    checkLease(lease);
  }

  async function update() {
    if (!display) return;
    outdated = false;
    try {
      const shown = await display.show(to, soFar(), { key, onScreen, remember, checkLease: () => checkLease(lease) });
      onScreen = { shown, stale: false };
      shownAt = Date.now();
    } catch (error) {
      core.log.debug({ error, turn: turn.id }, 'Dropped a progress update');
      outdated = true;
      if (error instanceof Refused) ended = true;
      if (error instanceof RateLimited) await core.pauses.obey(to, error).catch(() => {});
      if (onScreen) onScreen.stale = true;
    }
  }

  async function tick() {
    if (!display) return;
    const faded = Date.now() - shownAt >= (display.refreshMs?.(to) ?? Number.POSITIVE_INFINITY);
    // Progress must not overtake an earlier answer that is still waiting to be sent.
    const free = lease.isHeld() && lease.outbox.length === 0 && core.pauses.until(to, 'progress') <= Date.now();
    const due =
      free && (outdated || faded) && !(Date.now() - Math.max(shownAt, begunAt) < PATIENCE_MS && isOverloaded());
    if (due) {
      updating = update();
      await updating;
    }
    if (!ended) timer = setTimeout(tick, due ? display.intervalMs(to) : QUIET_MS / 4);
  }

  return {
    isInherited: onScreen !== undefined,
    changed() {
      outdated = true;
    },
    async end() {
      ended = true;
      clearTimeout(timer);
      await updating;
      return onScreen;
    },
  };
}
