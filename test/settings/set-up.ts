import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { readConfigFile } from '../../src/settings/file.ts';
import { openSettings } from '../../src/settings/store.ts';
import { openDatabase } from '../../src/store/database.ts';
import { createVault } from '../../src/store/vault.ts';
import { createLog } from '../../src/support/log.ts';
import { scratchFolder } from '../support/errand.ts';
import { createDatabase } from '../support/services.ts';

export let folder;
let database;

/** Gives the calling file a folder and a database of its own. */
export function useSettings() {
  beforeAll(async () => {
    folder = scratchFolder();
    database = openDatabase(await createDatabase(), createLog('silent'));
  });
  afterAll(async () => {
    rmSync(folder, { recursive: true });
    await database.close();
  });
}

export function read(text, name = 'errand.yaml') {
  writeFileSync(join(folder, name), text);
  return readConfigFile(join(folder, name), { TOKEN: 'top-secret' });
}

/** The settings of an empty deployment. Those opened before are gone. */
export async function open(platforms = ['slack', 'discord', 'telegram']) {
  const { prisma } = database;
  const tables = [prisma.settings, prisma.bot, prisma.appliedFile, prisma.settingsChange];
  await Promise.all(tables.map((table) => table.deleteMany()));
  const settings = await openSettings(database, createVault('ab'.repeat(32)), { on() {}, async send() {} }, platforms);
  return {
    database,
    settings,
    apply: async (text, name, atStart = true) => settings.applyFile(await read(text, name), atStart),
  };
}
