import { readDocument } from '../documents/read.ts';
import { createIndex } from '../search/search-index.ts';
import { termsOf } from '../search/terms.ts';
import type { Passage } from './knowledge.ts';
import { localContents } from './local.ts';
import { fieldsOf, passagesOf } from './passages.ts';

/** Searches a small folder from memory, and stores nothing. */
export async function indexFolder(folder: string): Promise<(query: string, limit: number) => Passage[]> {
  const index = createIndex<Passage>();
  for (const item of (await localContents(folder)).items) {
    const file = await (await item.open()).read();
    const { title = file.name, sections } = await readDocument(file);
    for (const passage of passagesOf(sections)) {
      index.add({ ...passage, title }, fieldsOf(title, passage.heading, termsOf(passage.text)));
    }
  }
  return index.findRelevant;
}
