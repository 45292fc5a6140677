import { UserError } from '../support/errors.ts';
import { type Document, type DocumentFile, MAX_DOCUMENT_BYTES, MEGABYTE, toLabel } from './document.ts';
import { formatOf } from './formats.ts';
import { parse } from './parse.ts';
import { parseInThread } from './thread.ts';

export { type Document, type DocumentFile, MAX_DOCUMENT_BYTES, type Section } from './document.ts';

/** Text this short is parsed in less time than a thread takes to start, and need not wait behind a heavy file. */
const MAX_INLINE_BYTES = 32 * 1024;

/** Judges by name and media type alone, so it can be asked before a download. */
export const isReadable = (file: Omit<DocumentFile, 'data'>): boolean => formatOf(file) !== undefined;

/** Gives at least one section with words in it, or throws a `UserError` that names the file and the cause. */
export async function readDocument(file: DocumentFile): Promise<Document> {
  try {
    return await read(file);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`Cannot read ${toLabel(file.name)}: ${error.message}`);
  }
}

function read(file: DocumentFile): Promise<Document> {
  const { data } = file;
  const format = formatOf(file);
  if (!format) throw new UserError('its format is not supported. Use Markdown, text, HTML, PDF, DOCX or CSV.');
  if (data.length === 0) throw new UserError('it is empty.');
  if (data.length > MAX_DOCUMENT_BYTES) {
    throw new UserError(`it is larger than ${MAX_DOCUMENT_BYTES / MEGABYTE} MB. Split it into parts.`);
  }
  const isHeavy = format === 'pdf' || format === 'docx' || data.length > MAX_INLINE_BYTES;
  return isHeavy ? parseInThread({ format, data }) : parse({ format, data });
}
