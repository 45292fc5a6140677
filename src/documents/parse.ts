import { UserError } from '../support/errors.ts';
import { type Document, hasWords } from './document.ts';
import type { Format } from './formats.ts';

export interface ParseJob {
  format: Format;
  data: Uint8Array;
}

const decode = async (data: Uint8Array) => (await import('./decode.ts')).decode(data);

const PARSERS: Record<Format, (data: Uint8Array) => Promise<Document>> = {
  text: async (data) => ({ sections: [{ text: (await decode(data)).trimEnd() }], warnings: [] }),
  markdown: async (data) => (await import('./markdown.ts')).parseMarkdown(await decode(data)),
  html: async (data) => (await import('./html.ts')).parseHtml(await decode(data)),
  csv: async (data) => (await import('./csv.ts')).parseCsv(await decode(data)),
  pdf: async (data) => (await import('./pdf.ts')).parsePdf(data),
  docx: async (data) => (await import('./docx.ts')).parseDocx(data),
};

/** A `UserError` from here or from a parser completes the sentence "Cannot read this file: ...". */
export async function parse({ format, data }: ParseJob): Promise<Document> {
  const document = await PARSERS[format](data);
  if (!document.sections.some(({ text }) => hasWords(text))) throw new UserError('it has no text.');
  return document;
}
