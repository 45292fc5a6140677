import { runTurn } from '../agent/run-turn.ts';
import { deliverOutbox } from '../channel/deliver.ts';
import { RateLimited } from '../channel/send-error.ts';
import type { Core } from '../core.ts';
import { backOffMs } from '../support/time.ts';
import { joinToNext } from './join.ts';
import { claim, type Lease, LeaseLost } from './lease.ts';
import { countFailure } from './save-turn.ts';
import type { Turn } from './turn.ts';

/** Works through conversations for one process. Jobs and the sweep both come here. */
export interface Attendant {
  /** Does all that can be done in a conversation now. Never rejects: what is left undone, the sweep finds. */
  attend(conversation: string): Promise<void>;
  busyWith(): string[];
  /** Resolves when the conversations under way have been left. */
  idle(): Promise<void>;
  /** Begins no more turns, and resolves when those under way have ended. */
  drain(): Promise<void>;
}

type Visit = { done: Promise<void>; again: boolean; stops: Map<number, AbortController> };

export function createAttendant(core: Core): Attendant {
  const visits = new Map<string, Visit>();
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

  /** Runs the open turns in order. Returns the times at which the conversation needs another look. */
  async function advance(lease: Lease, visit: Visit): Promise<(number | undefined)[]> {
    const wakeTimes = [];
    for (const turn of lease.turns) {
      if (turn.status !== 'open') continue;
      await deliverOutbox(core, lease);
      const putOffUntil = draining ? Date.now() : ((await joinToNext(lease, turn)) ?? (await run(lease, turn, visit)));
      wakeTimes.push(
        putOffUntil,
        ...turn.calls.map(({ expiresAt }) => (expiresAt ? Date.parse(expiresAt) : undefined)),
      );
      if (putOffUntil) break;
    }
    return [...wakeTimes, await deliverOutbox(core, lease)];
  }

  /** Returns when to try again, if the turn met an error that may pass. Later turns wait for it. */
  async function run(lease: Lease, turn: Turn, visit: Visit): Promise<number | undefined> {
    if (turn.status !== 'open') return undefined;
    const stopper = stopperOf(visit, turn.id);
    if (turn.stopped) stopper.abort();
    try {
      await runTurn(core, lease, turn, stopper.signal);
      return undefined;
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
        const presence = core.session.presence();
        const lease = presence.isAlive() ? await claim(core, presence, conversation) : undefined;
        if (!lease) continue;
        const wakeTimes = (await advance(lease, visit)).filter((time) => time !== undefined);
        if (await lease.release(wakeTimes.length > 0 ? Math.min(...wakeTimes) : undefined)) visit.again = true;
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
    busyWith: () => [...visits.keys()],
    idle,
    drain() {
      draining = true;
      return idle();
    },
  };
}
