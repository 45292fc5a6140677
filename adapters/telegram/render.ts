import type { Answer, Task } from '../../src/channel/content.ts';
import { taskLines } from '../../src/markdown/tasks.ts';
import { toTelegramParts, toTelegramPreview } from './markdown.ts';
import { joinTexts, type Text, toText } from './text.ts';

const MAX_MESSAGE_CHARS = 4096;
const ICONS = { running: '⏳', done: '✓', failed: '✗', waiting: '⏸' };
const GAP = '\n\n';

export const REPEAT_MARK = toText('(possible repeat)', 'i');

/** The part that `opens` an answer replies to the question. */
export type Part = { text: Text; opens: boolean };

const renderTasks = (tasks: Task[], separator: string): Text => toText(taskLines(tasks, ICONS).join(separator), 'i');

export function renderAnswer({ markdown, tasks }: Answer): Part[] {
  const line = renderTasks(tasks, ' · ');
  const [first, ...rest] = toTelegramParts(markdown, REPEAT_MARK.plain.length + line.plain.length + 2 * GAP.length);
  const opening = joinTexts([line, first], GAP);
  return [
    { text: opening.plain ? opening : toText('…'), opens: true },
    ...rest.map((text) => ({ text, opens: false })),
  ];
}

export function renderProgress({ markdown, tasks }: Answer): Text {
  const lines = renderTasks(tasks, '\n');
  const preview = toTelegramPreview(markdown, MAX_MESSAGE_CHARS - lines.plain.length - GAP.length);
  return joinTexts([lines, preview.plain.trim() ? preview : undefined], GAP);
}
