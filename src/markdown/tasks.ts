import type { Task } from '../channel/content.ts';
import { cut } from '../support/text.ts';

const TASKS_SHOWN = 6;
const TASK_CHARS = 100;

export type TaskMarks = Record<Task['state'], string>;

export const describeTask = ({ title, detail }: Task): string => (detail ? `${title}: ${detail}` : title);

/** A short line of plain text for each of the latest tasks, after one that counts the others. */
export function taskLines(tasks: Task[], marks: TaskMarks): string[] {
  const lines = tasks
    .slice(-TASKS_SHOWN)
    .map((task) => `${marks[task.state]} ${cut(describeTask(task), TASK_CHARS).replace(/\s+/g, ' ')}`);
  return tasks.length > lines.length ? [`${tasks.length - lines.length} earlier`, ...lines] : lines;
}
