import { expect, test } from 'vitest';
import { saveDocument } from '../../src/knowledge/save-document.ts';
import { createWordIndex } from '../../src/knowledge/word-index.ts';
import { openDatabase } from '../../src/store/database.ts';
import { createLog } from '../../src/support/log.ts';
import { createDatabase } from '../support/services.ts';

test("before its index is loaded, a bot finds the same best passage, and none of another bot's", async (context) => {
  const database = openDatabase(await createDatabase(), createLog('silent'));
  context.onTestFinished(database.close);
  const { signal } = new AbortController();
  const filler = Array.from({ length: 300 }, (_, number) => `Order ${number} was shipped.`);
  const texts = { main: [...filler, 'A damaged order is refunded.'], other: ['Refunds for damaged orders.'] };
  for (const [bot, own] of Object.entries(texts)) {
    const { id } = await database.prisma.knowledgeSource.create({
      data: { ofBot: { create: { name: bot } }, kind: 'upload', location: 'a' },
    });
    const document = { sections: own.map((text) => ({ text })), warnings: [] };
    await saveDocument(database, { sourceId: id, key: 'a', fingerprint: '', title: 'Notes' }, document, signal);
  }

  const index = createWordIndex(database, 'main', signal);
  const skimmed = await index.skim('refunds for damaged orders', 5);
  await index.update();
  expect([skimmed, index.search('refunds for damaged orders', 5)]).toEqual([[301], [301]]);
});
