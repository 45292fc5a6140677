import { SignIndex } from '../search/sign-index.ts';
import { cosine, signsOf } from '../search/vectors.ts';
import { type Database, statement } from '../store/database.ts';
import type { Meaning } from './meaning.ts';

const BATCH = 1000;
const SHORTLIST = 100;
/** How far a passage must be along the way from an unrelated text to the question itself. */
const MIN_CLOSENESS = 0.2;

// Pages go by id alone, so that each costs the same however many of the vectors are other bots'.
const SIGNS = statement<{ id: number; passage: number; signs: Buffer | null }>(
  'vector-signs',
  `SELECT id, "passageId" AS passage, CASE WHEN model = $2 AND $1 = (
     SELECT bot FROM "KnowledgePassage" passage JOIN "KnowledgeDocument" document ON document.id = "documentId"
     JOIN "KnowledgeSource" source ON source.id = "sourceId" WHERE passage.id = "passageId") THEN signs END AS signs
   FROM "KnowledgeVector" WHERE id > $3 ORDER BY id LIMIT ${BATCH}`,
);
const VECTORS = statement<{ passage: number; vector: Buffer }>(
  'read-vectors',
  'SELECT "passageId" AS passage, vector FROM "KnowledgeVector" WHERE "passageId" = ANY($1) AND model = $2',
);

/** Finds one bot's passages by meaning. Only the vectors' signs are in memory; the shortlist is read from Postgres. */
export function createMeaningIndex(database: Database, bot: string, model: string, signal: AbortSignal) {
  let index = new SignIndex();
  let newest = 0;

  return {
    /** Adds the new vectors. Deleted ones would crowd the shortlist, so `afresh` builds an index without them. */
    async update(afresh: boolean): Promise<void> {
      const next = afresh ? new SignIndex() : index;
      for (let after = afresh ? 0 : newest, more = true; more; signal.throwIfAborted()) {
        const rows = await database.run(SIGNS, bot, model, after);
        for (const { passage, signs } of rows) if (signs?.length) next.add(passage, signs);
        after = rows.at(-1)?.id ?? after;
        more = rows.length === BATCH;
        if (next === index || !more) [index, newest] = [next, after];
      }
    },

    /** The ids of the passages that are close to the question, closest first. */
    async search({ vector: wanted, unrelated }: Meaning, limit: number): Promise<number[]> {
      const rows = await database.run(VECTORS, index.nearest(signsOf(wanted), SHORTLIST), model);
      return rows
        .map(({ passage, vector }) => ({ passage, similarity: cosine(wanted, new Int8Array(vector)) }))
        .filter(({ similarity }) => similarity - unrelated >= MIN_CLOSENESS * (1 - unrelated))
        .sort((one, other) => other.similarity - one.similarity)
        .slice(0, limit)
        .map(({ passage }) => passage);
    },
  };
}
