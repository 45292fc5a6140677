import { cleanJson } from '../store/clean.ts';
import { fenced, type Lease } from './lease.ts';
import type { Turn } from './turn.ts';

/** How long the rest of a long paste or an album may take to arrive. */
const WAIT_MS = 1500;

const isPlain = ({ bot, message }: Turn) =>
  !(bot || message.bot || message.call || message.command) && message.addressedTo !== 'others';

const JOIN = fenced(
  'join-turns',
  `first AS (UPDATE "Turn" SET status = 'skipped' FROM lease WHERE id = $3),
   second AS (UPDATE "Turn" SET message = $5, status = 'open' FROM lease WHERE id = $4)`,
);

/**
 * Folds a message that the platform cut into the sender's next one, which then answers for both.
 * Returns the time to look again if that one may still come.
 */
export async function joinToNext(lease: Lease, turn: Turn): Promise<number | undefined> {
  const { message } = turn;
  if (!message.mayContinue || turn.bot) return undefined;
  const until = Date.parse(turn.createdAt) + WAIT_MS;
  const next = lease.turns.find(
    (other) => other.id > turn.id && other.message.sender.id === message.sender.id && isPlain(other),
  );
  if (!next || Date.parse(next.createdAt) > until) return Date.now() < until ? until : undefined;

  next.message = {
    ...message,
    text: [message.text, next.message.text].filter(Boolean).join('\n'),
    attachments: [...(message.attachments ?? []), ...(next.message.attachments ?? [])],
    mayContinue: next.message.mayContinue,
  };
  await lease.write(JOIN, turn.id, next.id, cleanJson(next.message));
  turn.status = 'skipped';
  next.status = 'open';
  return undefined;
}
