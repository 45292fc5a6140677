import type { Document, Section } from '../documents/document.ts';
import { termsOf } from '../search/terms.ts';
import { cleanJson } from '../store/clean.ts';
import { type Database, statement } from '../store/database.ts';
import { passagesOf } from './passages.ts';

/** Finding the terms of this many holds the event loop for a few milliseconds. */
const BATCH = 32;

const BEGIN = statement<{ id: number }>(
  'begin-document',
  `INSERT INTO "KnowledgeDocument" ("sourceId", key, fingerprint, title, url, warnings)
   SELECT "sourceId", key, fingerprint, title, url, warnings FROM json_populate_record(NULL::"KnowledgeDocument", $1)
   RETURNING id`,
);
const ADD_PASSAGES = statement(
  'add-passages',
  `INSERT INTO "KnowledgePassage" ("documentId", position, heading, page, text, terms)
   SELECT $1, position, heading, page, text, terms FROM json_populate_recordset(NULL::"KnowledgePassage", $2)`,
);
const COMPLETE = statement(
  'complete-document',
  `WITH completed AS (UPDATE "KnowledgeDocument" SET size = $2 WHERE id = $1 RETURNING id)
   DELETE FROM "KnowledgeDocument" old USING completed WHERE old.id = $3`,
);

type Version = { sourceId: number; key: string; fingerprint: string; title: string; url?: string; replaces?: number };

/** Stores a document out of sight, then swaps it for the one that it replaces, so a search sees one or the other. */
export async function saveDocument(database: Database, version: Version, document: Document, signal: AbortSignal) {
  const [begun] = await database.run(BEGIN, cleanJson({ ...version, warnings: document.warnings }));
  let batch: (Section & { position: number; terms: string })[] = [];
  let size = 0;
  async function flush() {
    await database.run(ADD_PASSAGES, begun?.id, cleanJson(batch));
    signal.throwIfAborted();
    batch = [];
  }
  for (const passage of passagesOf(document.sections)) {
    if (batch.length === BATCH) await flush();
    batch.push({ ...passage, position: size++, terms: termsOf(passage.text).join(' ') });
  }
  await flush();
  await database.run(COMPLETE, begun?.id, size, version.replaces);
}
