import { callsOnCard } from '../approvals/find-calls.ts';
import { moveCallAndWake } from '../approvals/moves.ts';
import { type Lease, LeaseLost } from '../conversation/lease.ts';
import { adapterFor, type Core } from '../core.ts';
import { backOffMs } from '../support/time.ts';
import { moveChat } from './chats.ts';
import { isAddress, type OutboxEntry, plainAnswer, retireEntry, updateEntry } from './outbox.ts';
import { ChatMoved, RateLimited, Refused, RepeatsSpent, Unconfirmed, Unreachable } from './send-error.ts';
import { setAside } from './set-aside.ts';

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 30_000;
/** A day of trying while a platform is down. Any other error is likely to be for good, and holds up what follows. */
const MAX_FAILURES = { outage: 86_400_000 / LONGEST_RETRY_MS, other: 6 };

/** Decides what a failed send leads to. Returns whether the outbox's first entry is over with. */
export async function recover(core: Core, lease: Lease, entry: OutboxEntry, error: unknown): Promise<boolean> {
  if (error instanceof ChatMoved) {
    await moveChat(core, error.from, error.to);
    throw new LeaseLost();
  }
  const { address } = entry;
  core.log.warn({ error, conversation: lease.conversation }, 'A send failed');
  if (error instanceof RepeatsSpent) {
    await setAside(lease, entry);
    return false;
  }

  entry.counted = false;
  entry.failures += 1;
  if (error instanceof RateLimited || error instanceof Unreachable) entry.doubts -= 1;
  if (error instanceof RateLimited && isAddress(address)) await core.pauses.obey(address, error);

  const passing = error instanceof RateLimited || error instanceof Unreachable || error instanceof Unconfirmed;
  if (error instanceof Refused || entry.failures >= MAX_FAILURES[passing ? 'outage' : 'other']) {
    if (!(await findAnotherWay(core, entry))) {
      core.log.error({ error, conversation: lease.conversation }, 'Gave up on a send');
      await retireEntry(lease, entry);
      if (entry.card && !entry.posted) await withdrawUnseen(core, entry.card);
      return true;
    }
    Object.assign(entry, { doubts: 0, failures: 0 });
  } else {
    const waitMs =
      error instanceof RateLimited ? error.retryAfterMs : backOffMs(entry.failures, FIRST_RETRY_MS, LONGEST_RETRY_MS);
    entry.dueAt = new Date(Date.now() + waitMs).toISOString();
  }
  await updateEntry(lease, entry);
  return false;
}

/** A refused document goes as messages, and what a chat refuses goes to the person who asked. */
async function findAnotherWay(core: Core, entry: OutboxEntry): Promise<boolean> {
  const { content, address: to } = entry;
  if (content.kind === 'answer' && content.ifRefused) {
    Object.assign(entry, {
      address: content.ifRefused.to,
      content: plainAnswer(content.ifRefused.markdown),
      partsSent: 0,
    });
    return true;
  }
  if (!isAddress(to)) return false;
  const adapter = adapterFor(core, to.platform);
  if (content.kind === 'document' || content.kind === 'file') {
    entry.content = plainAnswer(content.kind === 'document' ? content.markdown : 'I could not post a file here.');
    return true;
  }
  if (content.kind === 'answer' && content.replaces) {
    await adapter.progress?.clear(to, { ...content.replaces, stale: true }).catch(() => {});
    content.replaces = undefined;
  }
  if (content.kind === 'clear' || entry.posted || !to.person) return false;
  const direct = await adapter.directAddress(to.person).catch(() => undefined);
  if (!direct || direct.chat === to.chat) return false;
  entry.address = direct;
  return true;
}

/** A request whose card reached nobody would otherwise wait unseen until it expired. */
async function withdrawUnseen(core: Core, card: string): Promise<void> {
  const where = {
    card,
    content: { path: ['isCopy'], equals: true },
    OR: [{ posted: { not: null } }, { dueAt: { not: null } }],
  };
  if ((await core.database.prisma.outbox.count({ where })) > 0) return;
  for (const call of await callsOnCard(core.database, card)) {
    if (call.status !== 'pending' || call.approval.here) continue;
    await moveCallAndWake(core, call, {
      status: 'withdrawn',
      result: 'Its card could not be delivered to any approver.',
    });
  }
}
