// An adapter makes one attempt and throws one of these. The outbox is the only layer that retries.
import type { ChatIdentity } from './host.ts';

/** The platform said no and would say it again: the chat is gone, or the bot may not post there. */
export class Refused extends Error {}

/** For `catch`, where going without is an answer: a refusal becomes `undefined`, and what may pass is thrown on. */
export function ignoreRefusal(error: unknown): undefined {
  if (!(error instanceof Refused)) throw error;
}

/** The request surely had no effect, and may work later: no connection could be made. */
export class Unreachable extends Error {}

/** The group has a new id. The sender does what `Host.moveChat` does, and tries again at the new address. */
export class ChatMoved extends Unreachable {
  readonly from: ChatIdentity;
  readonly to: ChatIdentity;

  constructor(from: ChatIdentity, to: ChatIdentity) {
    super(`${from.id} has become ${to.id}`);
    this.from = from;
    this.to = to;
  }
}

/** The request may have had its effect: it timed out, broke off or got a 5xx. Any other error counts as this one. */
export class Unconfirmed extends Error {}

/** Earlier attempts may all have arrived, and the platform cannot tell. Nothing was sent, nor should be unasked. */
export class RepeatsSpent extends Error {}

export class RateLimited extends Error {
  readonly retryAfterMs: number;
  /** What every worker holds back meanwhile: all sends to this chat, all to the platform, or only its progress. */
  readonly scope: 'chat' | 'platform' | 'progress';

  constructor(retryAfterMs: number, scope: RateLimited['scope']) {
    super(`Rate limited for ${retryAfterMs} ms`);
    this.retryAfterMs = retryAfterMs;
    this.scope = scope;
  }
}
