import { randomBytes } from 'node:crypto';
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
  | { kind: 'answer'; answer: Answer; replaces?: OnScreen<Json> }
  /** An answer too long for messages, sent as a file. */
  | { kind: 'document'; markdown: string }
  | { kind: 'file'; id: string }
  | { kind: 'card'; card: Card }
  /** The calls whose `card` is the entry's, drawn from their rows when it is sent. */
  | { kind: 'calls' }
  /** Progress that no answer will replace. */
  | { kind: 'clear'; replaces: OnScreen<Json> };

/** An address, or a person's direct messages, whose address is looked up when it is needed. */
export type Destination = Address | { platform: string; direct: PersonId };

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
  id: randomBytes(10).toString('hex'),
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
export const removeEntry = (lease: Lease, entry: OutboxEntry) => lease.write(REMOVE, entry.id);

const READ = statement<{ outbox: OutboxEntry[] }>('read-outbox', `SELECT (${DUE_OUTBOX}) AS outbox`);

/** Picks up the cards that have become due, and keeps the entries that this worker already has in hand. */
export async function rereadOutbox({ database }: Core, lease: Lease): Promise<void> {
  lease.cardsChanged = false;
  const [due] = await database.run(READ, lease.conversation);
  const counted = new Set(lease.outbox.filter((entry) => entry.counted).map((entry) => entry.id));
  lease.outbox = (due?.outbox ?? []).map((entry) => ({ ...entry, counted: counted.has(entry.id) }));
}

const POST = statement(
  'post-notice',
  `WITH notices AS (
     INSERT INTO "Conversation" (id, platform, "wakeAt") VALUES ($1, $2, ${SOON})
     ON CONFLICT (id) DO UPDATE SET ${NUDGE} RETURNING id AS conversation
   ) ${insertIntoOutbox('notices', '$3')}`,
);

/** Sends something to a person's direct messages, outside any turn and as surely as an answer. */
export async function notify(core: Core, person: PersonId, ...contents: Outgoing[]): Promise<void> {
  const platform = platformOf(person);
  const conversation = `${platform}:notices-for:${person}`;
  const entries = contents.map((content) => newEntry({ platform, direct: person }, content));
  await core.database.run(POST, conversation, platform, cleanJson(entries));
  core.wake(conversation);
}
