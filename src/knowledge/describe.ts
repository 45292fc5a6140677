import { escapeMarkdown, inlineCode } from '../markdown/escape.ts';
import { sentenceToMarkdown } from '../markdown/sentence.ts';
import { counted } from '../support/text.ts';
import { originOf, type Passage } from './knowledge.ts';
import type { Source } from './sources.ts';

function stateOf({ kind, state, progress, documents, passages, embedded, error }: Source, embeds: boolean): string {
  const thing = kind === 'web' ? 'page' : 'file';
  if (progress?.total) return `reading, ${progress.done} of ${counted(progress.total, thing)} done.`;
  if (state === 'waiting' || state === 'reading') return `${state}.`;
  const content = `${counted(passages, 'passage')}${documents > 1 ? ` from ${counted(documents, thing)}` : ''}`;
  if (state === 'failed') return `failed. ${error}${passages > 0 ? ` I still have the ${content} from before.` : ''}`;
  return `ready, ${content}${embeds && embedded < passages ? `, ${embedded} of them embedded so far` : ''}.`;
}

/** A list item in Markdown, with its warnings below it. `embeds` says whether an embedding model is set. */
export const describeSource = (source: Source, embeds: boolean): string =>
  [
    `- ${inlineCode(source.location)}: ${sentenceToMarkdown(stateOf(source, embeds))}`,
    ...source.warnings.map((warning) => `  - ${escapeMarkdown(warning)}`),
  ].join('\n');

/** A passage under its origin, as Markdown. */
export function describePassage(passage: Passage): string {
  const { url, text } = passage;
  return [`**${escapeMarkdown(originOf(passage))}**`, url && escapeMarkdown(url), escapeMarkdown(text)]
    .filter(Boolean)
    .join('\n');
}
