import { UserError } from '../support/errors.ts';

export interface DocumentFile {
  name: string;
  mediaType?: string;
  data: Uint8Array;
}

export interface Section {
  /** The headings that lead here, outermost first, such as `Returns > Damaged goods`. */
  heading?: string;
  /** Counted from 1. */
  page?: number;
  text: string;
}

export interface Document {
  title?: string;
  sections: Section[];
  /** What could not be read, in sentences for the person who sent the file. */
  warnings: string[];
}

export const MEGABYTE = 2 ** 20;
export const MAX_DOCUMENT_BYTES = 25 * MEGABYTE;
const MAX_TEXT_CHARACTERS = 50_000_000;
const MAX_LABEL_CHARACTERS = 200;

export const hasWords = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);

/** Titles, headings and column names are repeated beside the text under them, so they are one short line. */
export const toLabel = (text: string): string => text.replace(/\s+/g, ' ').trim().slice(0, MAX_LABEL_CHARACTERS);

/** For formats whose text can be far longer than their file. */
export function checkTextLength(characters: number): void {
  if (characters <= MAX_TEXT_CHARACTERS) return;
  throw new UserError(`it holds more than ${MAX_TEXT_CHARACTERS / 1e6} million characters. Split it into parts.`);
}
