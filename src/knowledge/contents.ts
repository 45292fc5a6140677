import { createHash } from 'node:crypto';
import type { DocumentFile } from '../documents/document.ts';

/** One file or page of a source. */
export type Item = {
  /** Its path or address. */
  key: string;
  url?: string;
  /** Gives the fingerprint, as cheaply as it can be had, and a way to the content. */
  open(): Promise<{ fingerprint: string; read(): Promise<DocumentFile> }>;
};

/** What a source holds now. */
export type Contents = {
  items: Item[];
  warnings: string[];
  /** Part of it could not be listed, so what is missing from `items` may still be there. */
  isPartial?: boolean;
};

/** For content that has to be fetched before anyone can tell whether it changed. */
export const inHand = (file: DocumentFile): Awaited<ReturnType<Item['open']>> => ({
  fingerprint: createHash('sha256').update(file.data).digest('base64'),
  read: async () => file,
});
