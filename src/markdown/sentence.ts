import { escapeMarkdown } from './escape.ts';

/** Errand's own sentences mark commands and settings with backticks. The rest of them is plain text. */
export const sentenceToMarkdown = (sentence: string): string =>
  sentence
    .split(/(`[^`\n]+`)/)
    .map((piece, index) => (index % 2 ? piece : piece.replace(/\S(?:.*\S)?/gs, escapeMarkdown)))
    .join('');
