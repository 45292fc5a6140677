import { styleText } from 'node:util';
import type { Answer, Button, Card, Task } from '../../src/channel/content.ts';
import { escapeTerminalText, toTerminalText } from './markdown.ts';

const MARKS: Record<Task['state'], string> = { running: '…', waiting: '…', done: '✓', failed: '✗' };

const styled = (style: 'bold' | 'dim', text: string) => (process.stdout.isTTY ? styleText(style, text) : text);

const taskLine = ({ state, title, detail }: Task) => `${MARKS[state]} ${title}${detail ? `: ${detail}` : ''}`;

export const answerToText = ({ markdown, tasks }: Answer): string =>
  [...tasks.map((task) => styled('dim', escapeTerminalText(taskLine(task)))), toTerminalText(markdown)].join('\n');

/** The running call, or else the last words written, on one line. */
export function progressToLine({ markdown, tasks }: Answer): string {
  const running = tasks.find(({ state }) => state === 'running');
  // Half the width, since some characters take two columns.
  const width = Math.floor((process.stdout.columns || 80) / 2);
  const line = running ? taskLine(running).slice(0, width) : markdown.slice(-width) || '…';
  return styled('dim', escapeTerminalText(line).replace(/\s+/g, ' '));
}

/** `numberOf` gives each button the number that presses it. */
export function cardToText({ sections }: Card, numberOf: (button: Button) => number): string {
  const buttonText = (button: Button) =>
    'url' in button ? `${button.label}: ${button.url}` : `[${numberOf(button)}] ${button.label}`;
  const lines = sections.flatMap(({ title, text, fields = [], note, buttons = [] }) => [
    title && styled('bold', escapeTerminalText(title)),
    text && escapeTerminalText(text),
    // Further lines of a value are indented, so that they cannot pass for another field.
    ...fields.map(({ label, value }) => escapeTerminalText(`  ${label}: ${value.replaceAll('\n', '\n      ')}`)),
    note && styled('dim', escapeTerminalText(note)),
    escapeTerminalText(buttons.map(buttonText).join('  ')),
  ]);
  return lines.filter(Boolean).join('\n').replace(/^/gm, '│ ');
}
