import type { Answer, Task } from '../../src/channel/content.ts';
import { cut } from '../../src/support/text.ts';
import { toTelegramParts, toTelegramPreview } from './markdown.ts';
import { joinTexts, type Text, toText } from './text.ts';

const MAX_MESSAGE_CHARS = 4096;
const MAX_TASKS = 6;
const MAX_TASK_CHARS = 100;
const ICONS = { running: '⏳', done: '✓', failed: '✗', waiting: '⏸' } satisfies Record<Task['state'], string>;
const GAP = '\n\n';

export const REPEAT_MARK = toText('(possible repeat)', 'i');

/** The part that `opens` an answer replies to the question. */
export type Part = { text: Text; opens: boolean };

function renderTasks(tasks: Task[], separator: string): Text {
  const lines = tasks
    .slice(-MAX_TASKS)
    .map(({ state, title, detail }) => `${ICONS[state]} ${detail ? `${title}: ${detail}` : title}`)
    .map((line) => cut(line, MAX_TASK_CHARS).replace(/\s+/g, ' '));
  if (tasks.length > MAX_TASKS) lines.unshift(`${tasks.length - MAX_TASKS} earlier`);
  return toText(lines.join(separator), 'i');
}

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
