import type { types } from '@slack/bolt';
import type { Answer, Task } from '../../src/channel/content.ts';
import { type TaskMarks, taskLines } from '../../src/markdown/tasks.ts';
import { cut } from '../../src/support/text.ts';
import { smallPrint } from './blocks.ts';
import { withoutLinks } from './links.ts';
import { escapeSlackText, slackStreamDelta, toSlackParts } from './markdown.ts';

/** An edit allows 4,000, which this keeps to even when they are counted as bytes. */
const NOTIFICATION_CHARS = 1300;
const MARKS: TaskMarks = { running: '…', done: '✓', failed: '✗', waiting: '⏸' };

/**
 * One message. `text` is for notifications and screen readers; `plain` is all of it, should Slack refuse the blocks.
 * `tasks` are those that its first block sums up.
 */
export type Post = { blocks: types.KnownBlock[]; text: string; plain?: string; tasks?: Task[] };

export function renderAnswer({ markdown, tasks }: Answer): [Post, ...Post[]] {
  const [first, ...rest] = toSlackParts(markdown).map(
    ({ markdown: text, plain }): Post => ({ blocks: [{ type: 'markdown', text }], text: notification(plain), plain }),
  );
  if (first && tasks.length === 0) return [first, ...rest];

  const line = taskLines(tasks, MARKS).join('  ·  ') || '…';
  if (!first) return [{ blocks: [smallPrint(line)], text: notification(escapeSlackText(withoutLinks(line))) }];
  return [{ ...first, blocks: [smallPrint(line), ...first.blocks], tasks }, ...rest];
}

/** The first message of an answer, in a form that is safe in an edit. */
export function renderProgress({ markdown, tasks }: Answer): Post {
  const withLinksAsCode = slackStreamDelta(markdown, 0, true).text;
  const [post] = renderAnswer({ markdown: withLinksAsCode, tasks });
  // The notification has no code in which to keep an address.
  return { ...post, text: notification(withoutLinks(post.text)) };
}

/** Shortens escaped text without leaving half an entity. */
export const notification = (escaped: string): string => cut(escaped, NOTIFICATION_CHARS).replace(/&\w*…$/, '…') || '…';
