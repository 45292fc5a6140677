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
