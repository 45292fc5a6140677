import { isJustWaiting, runTurn } from '../agent/run-turn.ts';
import { deadlineOf } from '../approvals/call.ts';
import { deliverOutbox } from '../channel/deliver.ts';
import { clearOthersProgress } from '../channel/progress.ts';
import { RateLimited } from '../channel/send-error.ts';
import type { Core } from '../core.ts';
import { createShares } from '../support/shares.ts';
import { backOffMs } from '../support/time.ts';
import { joinToNext } from './join.ts';
import { claim, type Lease, LeaseLost } from './lease.ts';
import { countFailure } from './save-turn.ts';
import type { Turn } from './turn.ts';

/** Works through conversations for one process. Jobs and the sweep both come here. */
export interface Attendant {
  /** Does all that can be done in a conversation now. Never rejects: what is left undone, the sweep finds. */
  attend(conversation: string): Promise<void>;
  /** By conversation. */
  visiting: ReadonlyMap<string, unknown>;
  /** Resolves when the conversations under way have been left. */
  idle(): Promise<void>;
  /** Begins no more turns, and resolves when those under way have ended. */
  drain(): Promise<void>;
}

type Visit = { done: Promise<void>; again: boolean; stops: Map<number, AbortController> };

/** More than anyone asks at once in earnest, and few enough that a flood leaves a worker time for other people. */
const TURNS_PER_PERSON = 50;
/** A turn that waits for its share keeps its place in the worker, so any beyond these wait in the database. */
const HELD_PER_PERSON = 250;
const PUT_OFF_MS = 10_000;

export function createAttendant(core: Core): Attendant {
  const visits = new Map<string, Visit>();
  const shares = createShares(TURNS_PER_PERSON);
  let draining = false;

  const stopperOf = ({ stops }: Visit, turnId: number) => {
    const stopper = stops.get(turnId) ?? new AbortController();
    stops.set(turnId, stopper);
    return stopper;
  };

  core.session.on('stop', (payload) => {
    const [conversation, turnId] = JSON.parse(payload ?? '[]');
    const visit = visits.get(conversation);
    if (visit) stopperOf(visit, turnId).abort();
  });

  /** Runs the open turns in order. Returns when the conversation needs another look, or infinity. */
  async function advance(lease: Lease, visit: Visit): Promise<number> {
    let putOffUntil: number | undefined;
    for (const turn of lease.turns) {
      // A delegated turn is run by the one that handed it over.
      if (turn.status !== 'open' || turn.message.parent) continue;
      await deliverOutbox(core, lease);
      if (lease.outdated) visit.again = true;
      putOffUntil =
        draining || lease.outdated ? Date.now() : ((await joinToNext(lease, turn)) ?? (await run(lease, turn, visit)));
      if (putOffUntil) break;
    }
    const retryAt = await deliverOutbox(core, lease, { releasesNext: true });
    const deadlines = putOffUntil ? [putOffUntil] : lease.turns.flatMap(({ calls }) => calls.map(deadlineOf));
    return deadlines.reduce((a, b) => Math.min(a, b), retryAt ?? Number.POSITIVE_INFINITY);
  }

  /** Returns when to try again, if the turn met an error that may pass. Later turns wait for it. */
  async function run(lease: Lease, turn: Turn, visit: Visit): Promise<number | undefined> {
    if (turn.status !== 'open' || isJustWaiting(lease, turn)) return undefined;
    const stopper = stopperOf(visit, turn.id);
    if (turn.stopped) stopper.abort();
    try {
      const person = turn.message.sender.id;
      if (shares.countOf(person) >= HELD_PER_PERSON && !stopper.signal.aborted) return Date.now() + PUT_OFF_MS;
      return await shares.run(person, stopper.signal, async () => {
        if (draining || !lease.isHeld()) return Date.now();
        await clearOthersProgress(lease, turn);
        await deliverOutbox(core, lease);
        await runTurn(core, lease, turn, stopper.signal);
        return undefined;
      });
    } catch (error) {
      if (error instanceof LeaseLost) throw error;
      if (error instanceof RateLimited) return Date.now() + error.retryAfterMs;
      core.log.error({ error, turn: turn.id }, 'A turn failed');
      await countFailure(lease, turn);
      return Date.now() + backOffMs(turn.failures, 1000, 60_000);
    } finally {
      visit.stops.delete(turn.id);
    }
  }

  async function stay(conversation: string, visit: Visit) {
    try {
      while (visit.again && !draining) {
        visit.again = false;
        // The claim reads which turns are stopped, and a Retry may have lifted a stop that was heard earlier.
        visit.stops.clear();
        const presence = core.session.presence();
        const lease = presence.isAlive() ? await claim(core, presence, conversation) : undefined;
        if (!lease) continue;
        if (await lease.release(await advance(lease, visit))) visit.again = true;
      }
    } catch (error) {
      core.log.warn({ error, conversation }, error instanceof LeaseLost ? 'Lost a lease' : 'Left a conversation');
    } finally {
      visits.delete(conversation);
    }
  }

  const idle = async () => void (await Promise.all([...visits.values()].map((visit) => visit.done)));

  return {
    async attend(conversation) {
      const current = visits.get(conversation);
      if (current) {
        current.again = true;
        return;
      }
      const visit: Visit = { done: Promise.resolve(), again: true, stops: new Map() };
      visits.set(conversation, visit);
      visit.done = stay(conversation, visit);
      await visit.done;
    },
    visiting: visits,
    idle,
    drain() {
      draining = true;
      return idle();
    },
  };
}
