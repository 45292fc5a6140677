// The agent status: Slack's "working" indicator on a thread, which also brings up the Stop button.
// Starting a stream turns it on as well, and stopping one turns it off.
import { LRUCache } from 'lru-cache';
import type { Address } from '../../src/channel/message.ts';
import { Refused, Unconfirmed } from '../../src/channel/send-error.ts';
import type { Slack } from './client.ts';

/** Slack's own faults may go on, and the thread's later messages wait behind a reset. */
const MAX_FAULTS = 4;

export async function setStatus({ web }: Slack, to: Address, status: 'processing' | 'active'): Promise<void> {
  await web.agents.sessions.setStatus({ channel_id: to.chat, thread_ts: to.thread, status });
}

/** A reset that may work later fails like a send, so that the outbox repeats it even after a crash. */
export function createStatusReset(slack: Slack) {
  const faults = new LRUCache<string, number>({ max: 1000 });
  return (to: Address, displayKey: string): Promise<void> =>
    setStatus(slack, to, 'active').catch((error: unknown) => {
      if (error instanceof Refused) return;
      if (!(error instanceof Unconfirmed)) throw error;
      const count = (faults.get(displayKey) ?? 0) + 1;
      faults.set(displayKey, count);
      if (count < MAX_FAULTS) throw error;
      slack.log.warn({ error }, "A Slack thread's status could not be reset");
    });
}
