import { extname } from 'node:path';
import type { DocumentFile } from './document.ts';

export type Format = 'markdown' | 'html' | 'csv' | 'pdf' | 'docx' | 'text';

const EXTENSIONS: Record<Format, string> = {
  markdown: 'md markdown mdx',
  html: 'html htm xhtml',
  csv: 'csv tsv',
  pdf: 'pdf',
  docx: 'docx',
  text: `txt text log rst adoc tex json jsonl ndjson yaml yml toml ini cfg conf properties xml diff patch srt vtt
    js jsx mjs cjs ts tsx mts cts vue svelte css scss py rb php go rs java kt scala swift c h cc cpp hpp cs
    dart lua pl r ex exs sh bash zsh ps1 bat sql graphql proto tf`,
};

const MEDIA_TYPES: [RegExp, Format][] = [
  [/^text\/(x-)?markdown/i, 'markdown'],
  [/^(text\/html|application\/xhtml\+xml)/i, 'html'],
  [/^text\/(csv|tab-separated-values)/i, 'csv'],
  [/^application\/pdf/i, 'pdf'],
  [/^application\/vnd\.openxmlformats-officedocument\.wordprocessingml\.document/i, 'docx'],
  [/^(text\/(?!rtf)|application\/([\w.-]+\+|x-|x-nd)?(json|xml|yaml|toml|javascript|sql|sh)\s*(;|$))/i, 'text'],
];

const BY_EXTENSION = new Map(
  Object.entries(EXTENSIONS).flatMap(([format, list]) => list.split(/\s+/).map((end) => [`.${end}`, format as Format])),
);

/**
 * A specific media type wins, since a web page may be named `index.php`. A vague one gives way to the name,
 * since chat platforms call Markdown `text/plain` and Windows calls CSV a spreadsheet.
 */
export function formatOf({ name, mediaType = '' }: Omit<DocumentFile, 'data'>): Format | undefined {
  const declared = MEDIA_TYPES.find(([pattern]) => pattern.test(mediaType))?.[1];
  if (declared && declared !== 'text') return declared;
  return BY_EXTENSION.get(extname(name).toLowerCase()) ?? declared;
}
