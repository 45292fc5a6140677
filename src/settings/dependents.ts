import type { Prisma } from '../store/generated/client.ts';
import { MAIN_BOT } from './references.ts';
import type { SettingsDocument } from './schema.ts';

const goneFrom = (before: object = {}, after: object = {}) =>
  Object.keys(before).filter((name) => !Object.hasOwn(after, name));

/** Deletes what belonged to a bot or a server that is gone, so that a new one of its name starts with nothing. */
export async function keepRowsInStep(
  { bot, permission }: Prisma.TransactionClient,
  before: SettingsDocument,
  after: SettingsDocument,
): Promise<void> {
  for (const name of goneFrom(before.bots, after.bots)) await bot.deleteMany({ where: { name } });
  // `main` always has a row, but deleting its settings gives it a new one.
  const data = [MAIN_BOT, ...Object.keys(after.bots ?? {})].map((name) => ({ name }));
  await bot.createMany({ data, skipDuplicates: true });
  for (const server of goneFrom(before.servers, after.servers)) {
    // Prisma passes a prefix to LIKE as it is, where an underscore would match any character.
    await permission.deleteMany({ where: { tool: { startsWith: `${server.replaceAll('_', '\\_')}/` } } });
  }
}
