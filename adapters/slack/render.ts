import type { types } from '@slack/bolt';
import type { Answer, Task } from '../../src/channel/content.ts';
import { cut } from '../../src/support/text.ts';
import { smallPrint } from './blocks.ts';
import { withoutLinks } from './links.ts';
import { escapeSlackText, slackStreamDelta, toSlackParts } from './markdown.ts';

/** An edit allows 4,000, which this keeps to even when they are counted as bytes. */
const NOTIFICATION_CHARS = 1300;
const TASKS_SHOWN = 6;
const TASK_CHARS = 80;
const MARKS: Record<Task['state'], string> = { running: '…', done: '✓', failed: '✗', waiting: '⏸' };

/** One message. `text` is for notifications and screen readers; `plain` is all of it, should Slack refuse the blocks. */
export type Post = { blocks: types.KnownBlock[]; text: string; plain?: string };

export function renderAnswer({ markdown, tasks }: Answer): [Post, ...Post[]] {
  const [first, ...rest] = toSlackParts(markdown).map(
    ({ markdown: text, plain }): Post => ({ blocks: [{ type: 'markdown', text }], text: notification(plain), plain }),
  );
  if (first && tasks.length === 0) return [first, ...rest];

  const line = taskLine(tasks) || '…';
  if (!first) return [{ blocks: [smallPrint(line)], text: notification(escapeSlackText(withoutLinks(line))) }];
  return [{ ...first, blocks: [smallPrint(line), ...first.blocks] }, ...rest];
}

/** The first message of an answer, in a form that is safe in an edit. */
export function renderProgress({ markdown, tasks }: Answer): Post {
  const withLinksAsCode = slackStreamDelta(markdown, 0, true).text;
  return renderAnswer({ markdown: withLinksAsCode, tasks })[0];
}

/** Shortens escaped text without leaving half an entity. */
export const notification = (escaped: string): string => cut(escaped, NOTIFICATION_CHARS).replace(/&\w*…$/, '…') || '…';

export const describeTask = ({ title, detail }: Task): string => (detail ? `${title}: ${detail}` : title);

function taskLine(tasks: Task[]): string {
  const shown = tasks.slice(-TASKS_SHOWN).map((task) => `${MARKS[task.state]} ${cut(describeTask(task), TASK_CHARS)}`);
  const earlier = tasks.length - shown.length;
  return (earlier > 0 ? [`${earlier} earlier`, ...shown] : shown).join('  ·  ');
}
