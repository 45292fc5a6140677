// The agent status: Slack's "working" indicator on a thread, which also brings up the Stop button.
import type { Address } from '../../src/channel/message.ts';
import { RateLimited, Refused } from '../../src/channel/send-error.ts';
import type { Slack } from './client.ts';

const RESET_ATTEMPTS = 5;
const RESET_RETRY_MS = 2000;

export async function setStatus({ web }: Slack, to: Address, status: 'processing' | 'active'): Promise<void> {
  await web.agents.sessions.setStatus({ channel_id: to.chat, thread_ts: to.thread, status });
}

/** Never fails and never waits: the status must not stay on, but neither may it hold an answer back. */
export async function resetStatus(slack: Slack, to: Address, attemptsLeft = RESET_ATTEMPTS): Promise<void> {
  try {
    await setStatus(slack, to, 'active');
  } catch (error) {
    if (error instanceof Refused) return;
    if (attemptsLeft === 1) return slack.log.warn({ error }, "A Slack thread's status could not be reset");
    const waitMs = error instanceof RateLimited ? error.retryAfterMs : RESET_RETRY_MS;
    setTimeout(() => void resetStatus(slack, to, attemptsLeft - 1), waitMs).unref();
  }
}
