import { expect, test } from 'vitest';
import { matchSettings } from '../../src/knowledge/sources.ts';
import { open, useSettings } from '../settings/set-up.ts';

useSettings();

test('a sitemap keeps its row, and so its pages, when its limit changes during a sweep', async () => {
  const { database, settings } = await open();
  const core = { database, settings, session: { async send() {} } };
  const lineOf = (pages) => `https://shop.example/sitemap.xml#pages=${pages}`;
  const limitTo = (pages) =>
    settings.change('slack:U1', (document) =>
      Object.assign(document, { bots: { main: { knowledge: [lineOf(pages)] } } }),
    );
  const rows = () => database.prisma.knowledgeSource.findMany({ select: { id: true, location: true } });
  await limitTo(1);
  await matchSettings(core);
  const [{ id }] = await rows();

  let pages = 1;
  const changing = {
    ...database,
    async run(...args) {
      await limitTo(++pages);
      return database.run(...args);
    },
  };
  await matchSettings({ ...core, database: changing });
  await matchSettings(core);
  expect(pages).toBeGreaterThan(1);
  expect(await rows()).toEqual([{ id, location: lineOf(pages) }]);
});

test('a sweep and the deletion of a bot both get through when they meet', async () => {
  const { database, settings } = await open();
  const core = { database, session: { async send() {} } };
  const list = (...knowledge) =>
    settings.change('slack:U1', (document) =>
      Object.assign(document, { bots: { main: { knowledge }, doomed: { knowledge } } }),
    );
  await list('https://shop.example/sitemap.xml#pages=1');
  await matchSettings(core);
  await list('https://shop.example/sitemap.xml#pages=2', 'https://shop.example/help');

  const WAITING = `SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
  let sweep: Promise<void> | undefined;
  await database.prisma.$transaction(
    async (transaction) => {
      // A deletion locks the bot first, and then its sources.
      await transaction.$executeRaw`SELECT FROM "Bot" WHERE name = 'doomed' FOR UPDATE`;
      sweep = matchSettings(core);
      await expect.poll(() => database.prisma.$queryRawUnsafe(WAITING)).toHaveLength(1);
      await transaction.bot.delete({ where: { name: 'doomed' } });
    },
    { timeout: 60_000 },
  );
  await sweep;
  expect(await database.prisma.knowledgeSource.findMany()).toMatchObject([{ bot: 'main' }, { bot: 'main' }]);
});
