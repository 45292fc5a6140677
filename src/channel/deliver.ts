import { copiesOf, drawCard } from '../approvals/card.ts';
import { callsOnCard } from '../approvals/find-calls.ts';
import { checkLease, type Lease } from '../conversation/lease.ts';
import { adapterFor, type Core } from '../core.ts';
import type { Adapter, Attempt } from './adapter.ts';
import type { Address } from './message.ts';
import {
  type Destination,
  isAddress,
  type OutboxEntry,
  redrawCard,
  rereadOutbox,
  retireEntry,
  updateCopies,
  updateEntry,
} from './outbox.ts';
import { recover } from './recover.ts';
import { Refused } from './send-error.ts';
import { offerCard } from './set-aside.ts';

/** Sends what is due, in order. Returns when to try again, if something had to wait. */
export function deliverOutbox(core: Core, lease: Lease, { releasesNext = false } = {}): Promise<number | undefined> {
  const delivered = lease.delivering.then(() => deliverInOrder(core, lease, releasesNext));
  lease.delivering = delivered;
  return delivered;
}

async function deliverInOrder(core: Core, lease: Lease, releasesNext: boolean): Promise<number | undefined> {
  if (lease.cardsChanged) await rereadOutbox(core, lease);
  for (let entry = lease.outbox[0]; entry; entry = lease.outbox[0]) {
    const dueAt = Math.max(entry.failures > 0 ? Date.parse(entry.dueAt ?? '') : 0, pausedUntil(core, entry));
    if (dueAt > Date.now()) return dueAt;
    try {
      await send(core, lease, entry);
      if (releasesNext && lease.outbox.length === 1 && !entry.card) lease.lastDelivered = entry.id;
      else await retireEntry(lease, entry);
    } catch (failure) {
      if (!(failure instanceof SendFailure)) throw failure;
      if (!(await recover(core, lease, entry, failure.cause))) continue;
    }
    lease.outbox.shift();
  }
  return undefined;
}

const pausedUntil = ({ pauses }: Core, { address }: OutboxEntry) =>
  isAddress(address) ? pauses.until(address, 'message') : 0;

/** Counts the first attempt in the write that adds the entries, which saves an ordinary answer a write of its own. */
export function countFirstAttempt(core: Core, lease: Lease, [first]: OutboxEntry[]): void {
  if (first && lease.outbox.length === 0 && pausedUntil(core, first) <= Date.now()) countAttempt(first);
}

function countAttempt(entry: OutboxEntry) {
  entry.doubts += 1;
  entry.counted = true;
}

/** A failure of the platform's, as opposed to the database's. */
class SendFailure extends Error {}

const asSendFailure = (cause: unknown): never => {
  throw new SendFailure('', { cause });
};

async function send(core: Core, lease: Lease, entry: OutboxEntry): Promise<void> {
  if (!entry.counted) {
    countAttempt(entry);
    await updateEntry(lease, entry);
  }
  const parts = await partsOf(core, entry).catch(asSendFailure);
  for (const part of parts.slice(entry.partsSent)) {
    checkLease(lease);
    // A crash often comes before the send, so it raises a doubt but does not use up the repeats that a platform allows.
    const doubts = Math.min(entry.doubts - 1, Math.max(1, entry.failures));
    const key = `${entry.id}-${entry.partsSent}`;
    await part({ key, doubts })
      .catch(asSendFailure)
      .finally(() => lease.isHeld() || mendLateSend(core, entry, key));
    if (++entry.partsSent === parts.length) break;
    Object.assign(entry, { doubts: 1, failures: 0 });
    await updateEntry(lease, entry);
  }
}

/** A send that was under way when the lease was lost may have arrived after the next worker's. Best effort. */
async function mendLateSend(core: Core, entry: OutboxEntry, key: string): Promise<void> {
  const { address, content, posted } = entry;
  const report = (error: unknown) => core.log.warn({ error }, 'Could not mend a late send');
  if (isAddress(address)) await adapterFor(core, address.platform).removeRepeats?.(address, key).catch(report);
  if (content.kind === 'calls' && posted) await redrawCard(core, entry).catch(report);
}

/** The sends that make up an entry, one for each message. */
async function partsOf(core: Core, entry: OutboxEntry): Promise<((attempt: Attempt) => Promise<unknown>)[]> {
  const adapter = adapterFor(core, entry.address.platform);
  const to = await addressOf(adapter, entry.address);
  const { content } = Object.assign(entry, { address: to });

  switch (content.kind) {
    case 'answer': {
      const retried = entry.doubts > 1 || entry.failures > 0;
      const replaces = content.replaces && { ...content.replaces, stale: content.replaces.stale || retried };
      return adapter
        .render(content.answer)
        .map((part, index) => (attempt) => adapter.send(to, part, index === 0 ? { ...attempt, replaces } : attempt));
    }
    case 'clear':
      return [async () => adapter.progress?.clear(to, content.replaces)];
    case 'document': {
      const file = { name: 'answer.md', mediaType: 'text/markdown', data: Buffer.from(content.markdown) };
      return [(attempt) => adapter.sendFile(to, file, attempt)];
    }
    case 'file': {
      const file = await core.database.prisma.file.findUniqueOrThrow({ where: { id: content.id } });
      return [(attempt) => adapter.sendFile(to, file, attempt)];
    }
    case 'card':
      return [(attempt) => adapter.sendCard(to, content.card, attempt)];
    case 'offer':
      // It is all that the person may get, so its own repeats are never spent.
      return [
        ({ key, doubts }) => adapter.sendCard(to, offerCard(content.entry), { key, doubts: Math.min(doubts, 1) }),
      ];
    case 'calls': {
      const calls = await callsOnCard(core.database, entry.card ?? '');
      if (calls.length === 0) return [];
      // The first card leads: it is not up to date until its copies have been told.
      if (!content.isCopy) await updateCopies(core, entry.card ?? '', copiesOf(calls));
      const card = drawCard(core.settings.known(), calls, content.isCopy ?? false);
      return [
        async (attempt) => {
          // A card that is found rather than posted shows an earlier state.
          const mayBeOutdated = entry.posted !== null || (attempt.doubts > 0 && entry.revision > 0);
          if (entry.posted === null && attempt.doubts > 0) content.wasRepeated = true;
          entry.posted ??= await adapter.sendCard(to, card, attempt);
          if (mayBeOutdated) await adapter.editCard(to, entry.posted, card);
        },
      ];
    }
  }
}

async function addressOf(adapter: Adapter, destination: Destination): Promise<Address> {
  if (isAddress(destination)) return destination;
  if ('direct' in destination) return adapter.directAddress(destination.direct);
  if (!adapter.channelAddress) throw new Refused(`${adapter.platform} has no channels`);
  return adapter.channelAddress(destination.channel);
}
