import type { Adapter } from '../channel/adapter.ts';
import type { Attachment, Quote } from '../channel/message.ts';
import { newEntry, plainAnswer } from '../channel/outbox.ts';
import { saveTurn } from '../conversation/save-turn.ts';
import type { TurnContext } from '../conversation/turn.ts';
import { adapterFor } from '../core.ts';
import { escapeMarkdown } from '../markdown/escape.ts';
import { readAttachment } from './attachments.ts';
import type { Run } from './run.ts';
import { PASSAGES_PER_SEARCH } from './tools/knowledge.ts';

const MAX_ATTACHMENTS = 10;
const MAX_THREAD_CHARACTERS = 40_000;

/** Reads what a message comes with: the thread around it, the message that it replies to, and its files. */
export async function gatherContext(run: Run): Promise<void> {
  const { core, turn, standing } = run;
  const { message } = turn;
  const adapter = adapterFor(core, message.place.replyTo.platform);
  const thread = await readThreadOnce(run, adapter);
  const quotes = [...thread.quotes, ...(message.quote ? [message.quote] : [])];
  const context: TurnContext = { senderName: standing.name };
  if (quotes.length > 0 || !thread.complete) context.earlier = describe(quotes, thread.complete);

  const own = message.attachments ?? [];
  const quoted = quotes.flatMap((quote) => quote.attachments ?? []).reverse();
  const complaints: string[] = [];
  for (const [index, attachment] of [...own, ...quoted.slice(0, Math.max(0, MAX_ATTACHMENTS - own.length))].entries()) {
    const read = index < MAX_ATTACHMENTS ? await readAttachment(run, adapter, attachment, index) : tooMany(attachment);
    if ('image' in read) context.images = [...(context.images ?? []), read.image];
    else context.documents = [...(context.documents ?? []), 'text' in read ? read.text : `(${read.problem})`];
    if ('problem' in read && index < own.length) complaints.push(escapeMarkdown(read.problem));
  }

  if (!message.call && (await core.knowledge.has(run.botName))) {
    context.passages = await core.knowledge.search(run.botName, message.text, PASSAGES_PER_SEARCH);
    context.passagesAtFirst = context.passages.length;
  }

  turn.context = context;
  if (!context.earlier && own.length === 0) return;
  const outbox = complaints.length > 0 ? [newEntry(message.place.replyTo, plainAnswer(complaints.join('\n\n')))] : [];
  await saveTurn(run.lease, turn, { outbox });
}

const tooMany = ({ name }: Attachment) => ({
  problem: `I did not read ${name}: I take ${MAX_ATTACHMENTS} files with a message.`,
});

/** From the bot's first turn in a thread on, its own record is the history. */
async function readThreadOnce({ core, lease, turn }: Run, adapter: Adapter) {
  const isFirst = lease.historyFrom === 0 && !lease.turns.some((other) => other.id < turn.id && other.bot);
  if (!isFirst || !turn.message.inExistingThread || !adapter.readThread) return { quotes: [], complete: true };
  return adapter.readThread(turn.message).catch((error) => {
    core.log.warn({ error, turn: turn.id }, 'Could not read the thread');
    return { quotes: [], complete: false };
  });
}

/** A long thread keeps its start, which is often the alert or the question, and its end. */
function describe(quotes: Quote[], complete: boolean): string {
  const all = quotes.map(({ author, text }) => `${author}: ${text}`).join('\n');
  const [head, tail] = [all.slice(0, MAX_THREAD_CHARACTERS / 4), all.slice((-3 * MAX_THREAD_CHARACTERS) / 4)];
  const fits = all.length <= MAX_THREAD_CHARACTERS;
  const text = fits ? all : `${head}\n…\n${tail}`;
  return complete && fits ? text : `${text}\n(Part of this thread could not be read. Say so if it may matter.)`;
}
