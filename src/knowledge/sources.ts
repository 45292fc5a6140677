import type { Core } from '../core.ts';
import { statement } from '../store/database.ts';
import { ADDRESS } from './location.ts';

/** Sent when what a search can find has changed. */
export const KNOWLEDGE_CHANGED = 'knowledge';
export const VECTORS_ADDED = 'knowledge-vectors';
/** The queue whose jobs wake a worker to read a source. */
export const INGESTION = 'ingestion';

export type SourceKind = 'web' | 'local' | 'upload';

export type Source = {
  id: number;
  bot: string;
  kind: SourceKind;
  /** An address, an absolute path, or an upload's name. For admins only. */
  location: string;
  /** A failed source still has the content of its last good reading. */
  state: 'waiting' | 'reading' | 'ready' | 'failed';
  /** In files or pages, while it is being read. */
  progress: { done: number; total: number } | null;
  documents: number;
  passages: number;
  /** Its passages that the current embedding model has seen. */
  embedded: number;
  error: string | null;
  warnings: string[];
  readAt: Date | null;
};

/**
 * SQL: `source` is an upload, or is still listed in the settings. Every reader checks this, so a removal takes effect
 * with the change of settings, however much later the rows are deleted.
 */
const IS_WANTED = `(source.kind = 'upload' OR coalesce(
  (SELECT document->'bots' FROM "Settings")->source.bot->'knowledge' ? source.location, false))`;

/** SQL: each `document` that a search may find, with its `source`. */
export const FINDABLE = `"KnowledgeSource" source JOIN "KnowledgeDocument" document
  ON document."sourceId" = source.id AND document.size IS NOT NULL AND ${IS_WANTED}`;

const LIST = statement<Source>(
  'list-sources',
  `SELECT id, bot, kind, location, error, warnings, "readAt", stored.*,
     CASE WHEN total IS NOT NULL THEN 'reading' WHEN asked > answered OR asked = 0 THEN 'waiting'
       WHEN error IS NOT NULL THEN 'failed' ELSE 'ready' END AS state,
     CASE WHEN total IS NOT NULL THEN json_build_object('done', done, 'total', total) END AS progress,
     (SELECT count(*)::int FROM "KnowledgeDocument" document
        JOIN "KnowledgePassage" passage ON passage."documentId" = document.id
        JOIN "KnowledgeVector" vector ON vector."passageId" = passage.id
      WHERE $2::text IS NOT NULL AND document."sourceId" = source.id AND vector.model = $2) AS embedded
   FROM "KnowledgeSource" source, LATERAL (
     SELECT count(size)::int AS documents, coalesce(sum(size), 0)::int AS passages
     FROM "KnowledgeDocument" WHERE "sourceId" = source.id) stored
   WHERE bot = $1 AND ${IS_WANTED} ORDER BY id`,
);

/** A bot's sources, oldest first. */
export const listSources = ({ database, env }: Pick<Core, 'database' | 'env'>, bot: string): Promise<Source[]> =>
  database.run(LIST, bot, env.ERRAND_EMBEDDING_MODEL);

// One statement sees one version of the settings. Between two, a new page limit could pass for a removal.
// It locks a bot before its sources, as the bot's deletion does.
const MATCH_SETTINGS = statement(
  'match-sources',
  `WITH listed AS (
     SELECT bot, location FROM (
       SELECT bot.key AS bot, location FROM "Settings", jsonb_each(document->'bots') bot,
         jsonb_array_elements_text(bot.value->'knowledge') location
       EXCEPT SELECT bot, location FROM "KnowledgeSource" WHERE kind <> 'upload'
     ) missing JOIN "Bot" ON name = bot FOR KEY SHARE OF "Bot"
   ), relimited AS (
     UPDATE "KnowledgeSource" kept SET location = listed.location, asked = asked + 1 FROM listed WHERE id = (
       SELECT min(id) FROM "KnowledgeSource" source WHERE bot = listed.bot AND kind = 'web' AND NOT ${IS_WANTED}
         AND split_part(location, '#pages=', 1) = split_part(listed.location, '#pages=', 1))
     RETURNING id, kept.bot, kept.location
   ), dropped AS (
     DELETE FROM "KnowledgeSource" source WHERE NOT ${IS_WANTED} AND id NOT IN (SELECT id FROM relimited)
   ), added AS (
     INSERT INTO "KnowledgeSource" (bot, kind, location, asked)
     SELECT bot, CASE WHEN location ~* $1 THEN 'web' ELSE 'local' END, location, (location ~* $1)::int
     FROM (TABLE listed EXCEPT SELECT bot, location FROM relimited) new ORDER BY location ON CONFLICT DO NOTHING
   )
   SELECT FROM relimited`,
);

/**
 * Makes the rows match the settings. A new address is due at once; a new path waits for the process that has it.
 * A sitemap with a new page limit keeps its pages, and is due.
 */
export async function matchSettings({ database, session }: Core): Promise<void> {
  if ((await database.run(MATCH_SETTINGS, ADDRESS.source)).length > 0) await session.send(KNOWLEDGE_CHANGED);
}

const SAVE_UPLOAD = statement<{ id: number }>(
  'save-upload',
  `INSERT INTO "KnowledgeSource" (bot, kind, location, "mediaType", upload, asked, notify)
   VALUES ($1, 'upload', $2, $3, $4, 1, $5)
   ON CONFLICT (bot, kind, location) DO UPDATE
   SET "mediaType" = $3, upload = $4, asked = "KnowledgeSource".asked + 1, notify = $5 RETURNING id`,
);

/** Stores a file from chat as due, in place of the bot's earlier one of that name. */
export async function saveUpload(
  core: Core,
  upload: { bot: string; name: string; mediaType?: string; data: Uint8Array; notify: string },
): Promise<void> {
  const { bot, name, mediaType, data, notify } = upload;
  const [saved] = await core.database.run(SAVE_UPLOAD, bot, name, mediaType, data, notify);
  core.queues?.add(INGESTION, String(saved?.id));
}

const ASK = statement(
  'ask-for-reading',
  'UPDATE "KnowledgeSource" SET asked = asked + 1, notify = coalesce($2, notify) WHERE id = $1',
);

export async function askForReading({ database, queues }: Core, id: number, notify?: string): Promise<void> {
  await database.run(ASK, id, notify);
  queues?.add(INGESTION, String(id));
}
