import { createIndex } from '../search/search-index.ts';
import { type Database, statement } from '../store/database.ts';
import { fieldsOf } from './passages.ts';
import { FINDABLE } from './sources.ts';

/** Indexing this many holds the event loop for about ten milliseconds. */
const BATCH = 64;
const SKIMMED = 100;
const CLUES = [1, 2, 3, 4, 5, 6];

type Listed = [document: number, size: number];
type Row = { id: number; document: number; title: string; heading: string | null; terms: string };
type Range = { document: number; start: number; stop: number };

const DOCUMENTS = statement<{ documents: Listed[] | null }>(
  'findable-documents',
  `SELECT json_agg(ARRAY[document.id, size] ORDER BY document.id) AS documents FROM ${FINDABLE} WHERE bot = $1`,
);
const TERMS = statement<Row>(
  'passage-terms',
  `SELECT id, document, (SELECT title FROM "KnowledgeDocument" WHERE id = document), heading, terms
   FROM json_to_recordset($1) range (document int, start int, stop int), LATERAL (
     SELECT id, heading, terms FROM "KnowledgePassage"
     WHERE "documentId" = document AND position >= start AND position < stop ORDER BY position) passage`,
);

const SKIM = statement<Row>(
  'skim-passages',
  `SELECT passage.id, document.id AS document, title, heading, terms
   FROM ${FINDABLE} JOIN "KnowledgePassage" passage ON passage."documentId" = document.id WHERE bot = $1
   ORDER BY ${CLUES.map((n) => `CASE WHEN strpos(terms, ($2::text[])[${n}]) > 0 THEN ($3::real[])[${n}] ELSE 0 END`).join(' + ')}
   DESC LIMIT ${SKIMMED}`,
);

const fieldsIn = ({ title, heading, terms }: Row) => fieldsOf(title, heading, terms.split(' '));

function* batchesOf(documents: Listed[]): Generator<Range[]> {
  let batch: Range[] = [];
  let room = BATCH;
  for (const [document, size] of documents) {
    for (let start = 0; start < size; ) {
      const stop = Math.min(size, start + room);
      batch.push({ document, start, stop });
      room -= stop - start;
      start = stop;
      if (room > 0) continue;
      yield batch;
      [batch, room] = [[], BATCH];
    }
  }
  if (batch.length > 0) yield batch;
}

const emptyShelf = () => ({
  index: createIndex<number>(),
  /** The index's entries for each document. */
  entries: new Map<number, number[]>(),
  removed: 0,
});

/** The terms of one bot's passages, in memory. It is changed in small steps, and can be searched between them. */
export function createWordIndex(database: Database, bot: string, signal: AbortSignal) {
  let shelf = emptyShelf();

  async function load({ index, entries }: typeof shelf, documents: Listed[]) {
    const batches = batchesOf(documents);
    const fetchNext = () => {
      const { value } = batches.next();
      return value && database.run(TERMS, JSON.stringify(value));
    };
    for (let coming = fetchNext(); coming; ) {
      const rows = await coming;
      signal.throwIfAborted();
      coming = fetchNext();
      for (const row of rows) {
        const own = entries.get(row.document) ?? [];
        entries.set(row.document, own);
        own.push(index.add(row.id, fieldsIn(row)));
      }
    }
  }

  return {
    /** The ids of the passages that answer the query, best first. */
    search: (query: string, limit: number): number[] => shelf.index.findRelevant(query, limit),

    /** The same while the index is still loading: Postgres picks the likeliest passages, which visit it to be ranked. */
    async skim(query: string, limit: number): Promise<number[]> {
      const { index } = shelf;
      const clues = index.cluesTo(query);
      const [letters, weights] = [clues.map((clue) => clue.letters), clues.map((clue) => clue.weight)];
      const visitors = (await database.run(SKIM, bot, letters, weights)).map((row) => index.add(row.id, fieldsIn(row)));
      // A visitor may have been loaded already.
      const found = new Set(index.findRelevant(query, 2 * limit));
      for (const entry of visitors) index.remove(entry);
      return [...found].slice(0, limit);
    },

    /** Says whether any passages went. */
    async update(): Promise<boolean> {
      const [listed] = await database.run(DOCUMENTS, bot);
      const sizes = new Map(listed?.documents);
      const removedBefore = shelf.removed;
      // One that an interrupted update left half loaded goes too.
      for (const [document, entries] of shelf.entries) {
        if (sizes.get(document) === entries.length) continue;
        for (const entry of entries) shelf.index.remove(entry);
        shelf.entries.delete(document);
        shelf.removed += entries.length;
      }
      const hasShrunk = shelf.removed > removedBefore;
      // Removed entries keep their memory, so once they are the majority, a new index is built beside the one in use.
      const kept = [...shelf.entries.values()].reduce((sum, { length }) => sum + length, 0);
      const next = shelf.removed > kept ? emptyShelf() : shelf;
      await load(
        next,
        [...sizes].filter(([document]) => !next.entries.has(document)),
      );
      shelf = next;
      return hasShrunk;
    },
  };
}
