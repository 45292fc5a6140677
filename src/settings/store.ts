import { clean } from '../store/clean.ts';
import { type Database, statement } from '../store/database.ts';
import { Prisma } from '../store/generated/client.ts';
import type { Signals } from '../store/signals.ts';
import type { Vault } from '../store/vault.ts';
import { keepRowsInStep } from './dependents.ts';
import type { ConfigFile } from './file.ts';
import { type Change, changesBetween, mergeFile } from './merge.ts';
import { unknownPlatforms } from './platforms.ts';
import { dropDangling, MAIN_BOT } from './references.ts';
import type { Settings, SettingsDocument } from './schema.ts';
import { addressPathOf, mapSecrets, maskSecrets, STORED, unmaskSecrets, valueAt } from './secrets.ts';
import { checkShape, InvalidSettings, validateSettings } from './validate.ts';

/** The one way to read and change settings, for the config file and for commands alike. */
export interface SettingsStore {
  /** As last heard of. It costs nothing, and may be a moment behind. */
  known(): Settings;
  /** At least as new as `version`, or as the database is now. */
  current(version?: number): Promise<Settings>;
  document(): Promise<SettingsDocument>;
  /**
   * Validates the edited document, then stores and records all of the change or none. `edit` sees secrets masked, and
   * they come back masked.
   */
  change(author: string, edit: (document: SettingsDocument) => void): Promise<Change[]>;
  /** Applies what changed in the file since it was last applied. A start also follows a file that was moved. */
  applyFile(file: ConfigFile, atStart: boolean): Promise<Change[]>;
}

const CREATE = statement(
  'create-settings',
  `WITH main AS (INSERT INTO "Bot" VALUES ('${MAIN_BOT}') ON CONFLICT DO NOTHING)
   INSERT INTO "Settings" VALUES (1, 0, '{}', $1) ON CONFLICT DO NOTHING`,
);
const READ_NEWER = statement<{ version: number; document: SettingsDocument; keyCheck: string }>(
  'read-settings',
  'SELECT version, document, "keyCheck" FROM "Settings" WHERE version > $1',
);

/** Deleting a bot deletes its knowledge in the same transaction. */
const TRANSACTION = { maxWait: 10_000, timeout: 60_000 };

type Rewrite = (before: SettingsDocument, transaction: Prisma.TransactionClient) => Promise<SettingsDocument>;

export async function openSettings(
  database: Database,
  vault: Vault,
  signals: Signals,
  platforms: string[],
): Promise<SettingsStore> {
  let cached = { version: -1, document: {} as SettingsDocument, settings: validateSettings({}) };

  async function reload() {
    const [row] = await database.run(READ_NEWER, cached.version);
    if (row && row.version > cached.version) {
      vault.open(row.keyCheck);
      const document = mapSecrets(row.document, vault.open);
      cached = { version: row.version, document, settings: validateSettings(document) };
    }
    return cached;
  }

  async function rewrite(author: string, rewritten: Rewrite): Promise<Change[]> {
    const changes = await database.prisma.$transaction(async (transaction) => {
      const [row] = await transaction.$queryRaw<{ document: SettingsDocument }[]>`
        SELECT document FROM "Settings" FOR UPDATE`;
      const before = mapSecrets(row?.document ?? {}, vault.open);
      const after = clean(await rewritten(before, transaction));
      const mistakes = unknownPlatforms(checkShape(before), validateSettings(after), platforms);
      if (mistakes.length > 0) throw new InvalidSettings(mistakes);
      const changes = changesBetween(before, after).map(masked);
      if (changes.length === 0) return changes;
      const document = mapSecrets(after, vault.seal);
      await transaction.settings.update({ where: { id: 1 }, data: { document, version: { increment: 1 } } });
      await transaction.settingsChange.createMany({ data: changes.map((change) => recordOf(author, change)) });
      await keepRowsInStep(transaction, before, after);
      return changes;
    }, TRANSACTION);
    await reload();
    if (changes.length > 0) await signals.send('settings');
    return changes;
  }

  const applyFile: SettingsStore['applyFile'] = (file, atStart) =>
    rewrite(file.path, async (before, { appliedFile }) => {
      const lastStarted = { where: { startedAt: { not: null } }, orderBy: { startedAt: 'desc' } } as const;
      const applied =
        (await appliedFile.findUnique({ where: { path: file.path } })) ??
        (atStart ? await appliedFile.findFirst(lastStarted) : null);
      const record = { document: vault.seal(JSON.stringify(file.document)), ...(atStart && { startedAt: new Date() }) };
      await appliedFile.upsert({ where: { path: file.path }, create: { path: file.path, ...record }, update: record });

      return withFile(before, applied ? JSON.parse(vault.open(applied.document)) : {}, file.document);
    }).catch((error) => {
      throw error instanceof InvalidSettings ? file.blame(error.mistakes) : error;
    });

  await database.run(CREATE, vault.seal('errand'));
  await reload();
  // A failed reload is made up for by the next reader that needs current settings.
  signals.on('settings', () => void reload().catch(() => {}));

  return {
    known: () => cached.settings,
    current: async (version = Number.POSITIVE_INFINITY) =>
      (version > cached.version ? await reload() : cached).settings,
    document: async () => structuredClone((await reload()).document),
    change: (author, edit) =>
      rewrite(author, async (before) => {
        const after = structuredClone(maskSecrets(before));
        edit(after);
        return unmaskSecrets(after, before);
      }),
    applyFile,
  };
}

function withFile(stored: SettingsDocument, lastApplied: SettingsDocument, file: SettingsDocument): SettingsDocument {
  const merged = structuredClone(mergeFile(lastApplied, file, stored));
  dropDangling(merged, file);
  const asExported = maskSecrets(merged);
  const marked = mapSecrets(merged, (secret, path) => {
    const address = addressPathOf(path);
    // A file's secret never goes to an address that was given in chat.
    const isFilesAddress = [merged, asExported].some((each) => valueAt(each, address) === valueAt(file, address));
    const isForFile = isFilesAddress && secret === valueAt(file, path);
    return isForFile || path.at(-1) === 'url' ? secret : STORED;
  });
  return unmaskSecrets(marked, stored);
}

const masked = ({ path, before, after }: Change): Change => ({
  path,
  before: maskSecrets(before, path),
  after: maskSecrets(after, path),
});

const recordOf = (author: string, { path, before, after }: Change) => ({
  author,
  path,
  before: (before ?? Prisma.DbNull) as Prisma.InputJsonValue,
  after: (after ?? Prisma.DbNull) as Prisma.InputJsonValue,
});
