import { createHash, randomUUID } from 'node:crypto';
import { DUE_OUTBOX, fenced, type Lease } from '../conversation/lease.ts';
import { NUDGE, SOON } from '../conversation/nudge.ts';
import type { Core } from '../core.ts';
import { cleanJson } from '../store/clean.ts';
import { statement } from '../store/database.ts';
import type { Json } from '../support/json.ts';
import type { OnScreen } from './adapter.ts';
import type { Answer, Card } from './content.ts';
import { type Address, type PersonId, platformOf } from './message.ts';

export type Outgoing =
  /** `ifRefused` is what to say, and where, when a direct message cannot be sent. */
  | { kind: 'answer'; answer: Answer; replaces?: OnScreen<Json>; ifRefused?: { to: Address; markdown: string } }
  /** An answer too long for messages, sent as a file. */
  | { kind: 'document'; markdown: string }
  | { kind: 'file'; id: string }
  | { kind: 'card'; card: Card }
  /** The calls whose `card` is the entry's, drawn from their rows when it is sent. */
  | { kind: 'calls'; isCopy?: boolean; wasRepeated?: boolean }
  /** Offers to send again the entry that was set aside. */
  | { kind: 'offer'; entry: string }
  /** Progress that no answer will replace. */
  | { kind: 'clear'; replaces: OnScreen<Json> };

/** An address, or a person's direct messages or a channel, whose address is looked up when it is needed. */
export type Destination = Address | ({ platform: string } & Elsewhere);

type Elsewhere = { direct: PersonId } | { channel: string };

export const isAddress = (destination: Destination): destination is Address => 'chat' in destination;

export type OutboxEntry = {
  id: string;
  address: Destination;
  content: Outgoing;
  card: string | null;
  revision: number;
  posted: string | null;
  partsSent: number;
  doubts: number;
  failures: number;
  dueAt: string | null;
  /** The coming attempt is already counted in `doubts`. Known only to the worker that counted it. */
  counted?: boolean;
};

export const newEntry = (address: Destination, content: Outgoing, card: string | null = null): OutboxEntry => ({
  id: randomUUID().replaceAll('-', '').slice(-20),
  address,
  content,
  card,
  revision: 0,
  posted: null,
  partsSent: 0,
  doubts: 0,
  failures: 0,
  dueAt: new Date().toISOString(),
});

export const plainAnswer = (markdown: string): Outgoing => ({ kind: 'answer', answer: { markdown, tasks: [] } });

/** SQL that adds the entries in the JSON parameter `entries` to the outbox of `owner.conversation`. */
export const insertIntoOutbox = (owner: string, entries: string) =>
  `INSERT INTO "Outbox" (id, "conversationId", address, content, card, doubts)
   SELECT new.id, ${owner}.conversation, new.address, new.content, new.card, new.doubts
   FROM ${owner}, json_populate_recordset(NULL::"Outbox", ${entries}) new`;

// A card whose calls changed while it was being sent stays due.
const UPDATE = fenced(
  'update-entry',
  `entry AS (
     UPDATE "Outbox" SET address = new.address, content = new.content, posted = new.posted,
       "partsSent" = new."partsSent", doubts = new.doubts, failures = new.failures,
       "dueAt" = CASE WHEN "Outbox".revision = new.revision THEN new."dueAt" ELSE coalesce(new."dueAt", now()) END
     FROM lease, json_populate_record(NULL::"Outbox", $4) new WHERE "Outbox".id = $3
   )`,
);
export const updateEntry = (lease: Lease, entry: OutboxEntry) => lease.write(UPDATE, entry.id, cleanJson(entry));

const REMOVE = fenced('remove-entry', 'entry AS (DELETE FROM "Outbox" USING lease WHERE id = $3)');

/** Takes an entry that is over with out of what is due. A card stays, so that it can be edited. */
export const retireEntry = (lease: Lease, entry: OutboxEntry) =>
  entry.card
    ? updateEntry(lease, { ...entry, partsSent: 0, doubts: 0, failures: 0, dueAt: null })
    : lease.write(REMOVE, entry.id);

const READ = statement<{ outbox: OutboxEntry[] }>('read-outbox', `SELECT (${DUE_OUTBOX}) AS outbox`);

/** Picks up the cards that have become due, ahead of the entries that this worker has added since. */
export async function rereadOutbox({ database }: Core, lease: Lease): Promise<void> {
  lease.cardsChanged = false;
  const due = (await database.run(READ, lease.conversation))[0]?.outbox ?? [];
  const inHand = new Map(lease.outbox.map((entry) => [entry.id, entry]));
  const read = due.map((entry) => ({ ...entry, counted: inHand.get(entry.id)?.counted }));
  for (const { id } of due) {
    inHand.delete(id);
    lease.outboxSeen.add(id);
  }
  lease.outbox = [...read, ...inHand.values()];
}

const POST = statement(
  'post-notice',
  `WITH notices AS (
     INSERT INTO "Conversation" (id, platform, "wakeAt") VALUES ($1, $2, ${SOON})
     ON CONFLICT (id) DO UPDATE SET ${NUDGE} RETURNING id AS conversation
   ) ${insertIntoOutbox('notices', '$3')} ON CONFLICT (id) DO NOTHING`,
);

/** Each person and channel has a conversation for what is sent there outside any turn, so that none holds up another. */
export const noticesFor = (name: string): string => `${platformOf(name)}:notices-for:${name}`;

async function post(core: Core, where: Elsewhere, entriesFor: (to: Destination, name: string) => OutboxEntry[]) {
  const name = 'direct' in where ? where.direct : where.channel;
  const platform = platformOf(name);
  const conversation = noticesFor(name);
  await core.database.run(POST, conversation, platform, cleanJson(entriesFor({ platform, ...where }, name)));
  core.wake(conversation);
}

/** Sends something to a person's direct messages, as surely as an answer. */
export const notify = (core: Core, person: PersonId, ...contents: Outgoing[]): Promise<void> =>
  post(core, { direct: person }, (to) => contents.map((content) => newEntry(to, content)));

const WAKE_COPIES = statement<{ id: string }>(
  'wake-copies',
  `UPDATE "Conversation" SET ${NUDGE} WHERE id IN (
     SELECT "conversationId" FROM "Outbox" WHERE card = $1 AND content ? 'isCopy' AND "dueAt" IS NOT NULL
   ) RETURNING id`,
);

/** Has a card's copies brought up to date, after making those that are missing from `places`. Safe to repeat. */
export async function updateCopies(core: Core, card: string, places: Elsewhere[]): Promise<void> {
  for (const where of places) await postCopy(core, card, where);
  for (const { id } of await core.database.run(WAKE_COPIES, card)) core.wake(id);
}

const REDRAW = statement<{ id: string }>(
  'redraw-card',
  // The conversation is locked before the entry, as in a fenced write.
  `WITH nudged AS (
     UPDATE "Conversation" SET ${NUDGE} WHERE id = (SELECT "conversationId" FROM "Outbox" WHERE id = $1) RETURNING id
   )
   UPDATE "Outbox" SET revision = revision + 1, "dueAt" = coalesce("dueAt", now()) FROM nudged
   WHERE "Outbox".id = $1 RETURNING nudged.id`,
);

/** Has a posted card drawn again by whoever holds its conversation. */
export async function redrawCard(core: Core, { id: entry }: OutboxEntry): Promise<void> {
  for (const { id } of await core.database.run(REDRAW, entry)) core.wake(id);
}

const postCopy = (core: Core, card: string, where: Elsewhere): Promise<void> =>
  post(core, where, (to, name) => {
    const id = createHash('sha256').update(`${card} ${name}`).digest('hex').slice(0, 20);
    return [{ ...newEntry(to, { kind: 'calls', isCopy: true }, card), id }];
  });
