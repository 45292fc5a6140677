import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { Button, Card, FileContent } from '../../src/channel/content.ts';
import type { Input } from './input.ts';
import { escapeTerminalText } from './markdown.ts';
import { cardToText } from './render.ts';

type Pressable = Extract<Button, { action: string }>;

const SHORT_ANSWERS: Record<string, string> = { y: 'approve', yes: 'approve', n: 'deny', no: 'deny' };

/** What is on the terminal that can still be acted on. */
export function createScreen(input: Input) {
  const cards = new Map<string, { text: string; buttons: Pressable[] }>();
  // A number keeps its meaning while any button is open, so that a card that changes cannot redirect an answer.
  const numbers = new Map<string, number>();
  const openButtons = () => [...cards.values()].flatMap(({ buttons }) => buttons);

  function numberOf(button: Button): number {
    const { action } = button as Pressable;
    if (!numbers.has(action)) numbers.set(action, numbers.size + 1);
    return numbers.get(action) as number;
  }

  return {
    hasButtons: () => openButtons().length > 0,

    showCard(key: string, card: Card): void {
      if (openButtons().length === 0) numbers.clear();
      const text = cardToText(card, numberOf);
      const buttons = card.sections.flatMap((section) => section.buttons ?? []).filter((button) => 'action' in button);
      if (cards.get(key)?.text !== text) input.print(text);
      cards.set(key, { text, buttons });
    },

    forgetCard: (key: string): void => void cards.delete(key),

    async showFile({ name, data }: FileContent): Promise<void> {
      const path = join(await mkdtemp(join(tmpdir(), 'errand-')), basename(name).replace(/^\.*$/, 'file'));
      await writeFile(path, data);
      input.print(escapeTerminalText(`Saved ${path}`));
    },

    /** The open buttons that a line names: by number, by label, or with yes or no. */
    buttonsNamed(line: string): Pressable[] {
      const typed = line.toLowerCase();
      const label = Object.hasOwn(SHORT_ANSWERS, typed) ? SHORT_ANSWERS[typed] : typed;
      return openButtons().filter((button) => button.label.toLowerCase() === label || `${numberOf(button)}` === typed);
    },
  };
}
