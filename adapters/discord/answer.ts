import type { Answer, Task } from '../../src/channel/content.ts';
import { taskLines } from '../../src/markdown/tasks.ts';
import { escapeDiscordText, toDiscordParts, toDiscordPreview } from './markdown.ts';

const MAX_CONTENT_CHARS = 2000;
const TASK_MARKS = { running: '▸', done: '✓', failed: '✗', waiting: '✋' };

/** Ends every progress message, which is how one is recognised after a crash. */
export const WORKING_LINE = '-# ⏳ Working…';

/** `twins` counts the earlier parts of the answer that read the same, so that none is mistaken for this one. */
export type Part = { content: string; twins: number };

export function renderAnswer({ markdown, tasks }: Answer): Part[] {
  const heading = tasks.length > 0 ? `-# ${describe(tasks).join('  ·  ')}\n` : '';
  const [first = '', ...rest] = toDiscordParts(markdown, heading.length);
  return [(heading + first).trim() || '…', ...rest].map((content, index, all) => ({
    content,
    twins: all.slice(0, index).filter((earlier) => earlier === content).length,
  }));
}

export function renderProgress({ markdown, tasks }: Answer): string {
  const heading = describe(tasks).map((line) => `-# ${line}`);
  const room = MAX_CONTENT_CHARS - [...heading, '', WORKING_LINE].join('\n').length;
  return [...heading, toDiscordPreview(markdown, room), WORKING_LINE].filter(Boolean).join('\n');
}

const describe = (tasks: Task[]): string[] => taskLines(tasks, TASK_MARKS).map(escapeDiscordText);
