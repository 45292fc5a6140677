import type { types } from '@slack/bolt';
import type { Answer, Task } from '../../src/channel/content.ts';
import type { Address } from '../../src/channel/message.ts';
import { ignoreRefusal, Unconfirmed } from '../../src/channel/send-error.ts';
import { describeTask } from '../../src/markdown/tasks.ts';
import { cut } from '../../src/support/text.ts';
import type { Slack } from './client.ts';
import { withoutLinks } from './links.ts';
import { slackStreamDelta } from './markdown.ts';
import { isDirect, toSlackId } from './places.ts';
import type { Post } from './render.ts';
import { stamp } from './send.ts';

/** Slack ends a stream after about five minutes, and refuses it near 11,000 bytes, task cards included. */
const LIFETIME_MS = 4 * 60_000;
const MAX_BYTES = 10_000;
const TASK_TITLE_CHARS = 250;

const STATUSES = { running: 'in_progress', done: 'complete', failed: 'error', waiting: 'pending' } as const;

/** What an open stream holds: the Markdown that it has taken in, the text made of that, and each task's card as JSON. */
export type Streamed = {
  startedAt: number;
  source: string;
  text: string;
  tasks: Record<string, string>;
  bytes: number;
};

export const emptyStream = (): Streamed => ({ startedAt: Date.now(), source: '', text: '', tasks: {}, bytes: 0 });

export const canStream = (to: Address): boolean => Boolean(to.thread && (to.person || isDirect(to.chat)));

/** The chunks that bring a stream up to date, or nothing if it cannot go on: it is old or full, or the text began anew. */
export function advance(before: Streamed, { markdown, tasks }: Answer) {
  if (Date.now() - before.startedAt > LIFETIME_MS || !markdown.startsWith(before.source)) return;
  const { text, offset } = slackStreamDelta(markdown, before.source.length, false);
  return append({ ...before, source: markdown.slice(0, offset) }, text, tasks);
}

/** The chunks that make a stream read exactly like `post`, or nothing if it holds anything that `post` does not. */
export function complete(before: Streamed, { blocks, tasks = [] }: Post): types.AnyChunk[] | undefined {
  const body = blocks.at(-1);
  if (body?.type !== 'markdown' || !body.text.startsWith(before.text)) return;
  const settled = new Set(tasks.filter(({ state }) => state !== 'running').map(({ id }) => id));
  if (settled.size < tasks.length || Object.keys(before.tasks).some((id) => !settled.has(id))) return;
  return append(before, body.text.slice(before.text.length), tasks)?.chunks;
}

function append(before: Streamed, text: string, tasks: Task[]) {
  const cards = tasks.map(taskCard);
  const chunks: types.AnyChunk[] = cards.filter((card) => before.tasks[card.id] !== JSON.stringify(card));
  if (text) chunks.push({ type: 'markdown_text', text });

  const bytes = before.bytes + (chunks.length > 0 ? Buffer.byteLength(JSON.stringify(chunks)) : 0);
  if (bytes > MAX_BYTES) return;
  const shownTasks = { ...before.tasks, ...Object.fromEntries(cards.map((card) => [card.id, JSON.stringify(card)])) };
  return { chunks, streamed: { ...before, text: before.text + text, tasks: shownTasks, bytes } };
}

const taskCard = (task: Task): types.TaskUpdateChunk => ({
  type: 'task_update',
  id: task.id,
  // Slack does not say whether a title is markup, so it gets no angle bracket, which needs no escaping either way.
  title: cut(withoutLinks(describeTask(task)).replaceAll('<', '‹'), TASK_TITLE_CHARS) || '…',
  status: STATUSES[task.state],
});

export async function startStream({ web, bot }: Slack, to: Address, chunks: types.AnyChunk[]): Promise<string> {
  const recipient = to.person ? { recipient_user_id: toSlackId(to.person), recipient_team_id: bot.teamId } : {};
  const { ts } = await web.chat.startStream({ channel: to.chat, thread_ts: to.thread ?? '', chunks, ...recipient });
  if (!ts) throw new Unconfirmed('chat.startStream named no message');
  return ts;
}

/** The end of a stream that becomes the post with this key. */
export type Ending = { chunks: types.AnyChunk[]; key: string };

/** Says whether this stopped it, and so ended the status. Safe to repeat, and for a stream that has ended otherwise. */
export async function stopStream({ web }: Slack, to: Address, ts: string, ending?: Ending): Promise<boolean> {
  const last = ending && { chunks: ending.chunks.length > 0 ? ending.chunks : undefined, metadata: stamp(ending.key) };
  return Boolean(await web.chat.stopStream({ channel: to.chat, ts, ...last }).catch(ignoreRefusal));
}
