import { UserError } from '../support/errors.ts';
import { type Document, type DocumentFile, MAX_DOCUMENT_BYTES, MEGABYTE, toLabel } from './document.ts';
import { type Format, formatOf } from './formats.ts';
import { parse } from './parse.ts';
import { parseInThread } from './thread.ts';

export { type Document, type DocumentFile, MAX_DOCUMENT_BYTES, type Section } from './document.ts';

/** Text this short is parsed in less time than a thread takes to start, and need not wait behind a heavy file. */
const MAX_INLINE_BYTES = 32 * 1024;

/** Judges by name and media type alone, so it can be asked before a download. */
export const isReadable = (file: Omit<DocumentFile, 'data'>): boolean => formatOf(file) !== undefined;

const refusal = ({ name }: Omit<DocumentFile, 'data'>, cause: string) =>
  new UserError(`Cannot read ${toLabel(name)}: ${cause}`);

/** Refuses a file by its name, media type and size, so that it need not be fetched first. */
export function checkFile(file: Omit<DocumentFile, 'data'>, bytes?: number): Format {
  const format = formatOf(file);
  if (!format) throw refusal(file, 'its format is not supported. Use Markdown, text, HTML, PDF, DOCX or CSV.');
  if (bytes === 0) throw refusal(file, 'it is empty.');
  if (bytes && bytes > MAX_DOCUMENT_BYTES) {
    throw refusal(file, `it is larger than ${MAX_DOCUMENT_BYTES / MEGABYTE} MB. Split it into parts.`);
  }
  return format;
}

/** Gives at least one section with words in it, or throws a `UserError` that names the file and the cause. */
export async function readDocument(file: DocumentFile): Promise<Document> {
  const { data } = file;
  const format = checkFile(file, data.length);
  const isHeavy = format === 'pdf' || format === 'docx' || data.length > MAX_INLINE_BYTES;
  return (isHeavy ? parseInThread : parse)({ format, data }).catch((error) => {
    throw error instanceof UserError ? refusal(file, error.message) : error;
  });
}
