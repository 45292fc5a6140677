import { z } from 'zod';
import { originOf } from '../knowledge/knowledge.ts';
import { countPerMinute } from './limits.ts';
import { type AdmittedVisit, requireAudience } from './visit.ts';

export const sourceSchema = z.object({
  title: z.string().describe('The title of the page, or the name of the file.'),
  url: z.string().optional(),
  heading: z.string().optional(),
  page: z.number().optional(),
});

export const searchInput = z.object({
  query: z.string().trim().min(1).max(4000).describe('Words or a question, in any language.'),
  limit: z.int().min(1).max(50).default(5).describe('The most passages to return.'),
});

export const searchOutput = z.object({ passages: z.array(sourceSchema.extend({ text: z.string() })) });

type Found = z.output<typeof searchOutput>;

export async function search(visit: AdmittedVisit, { query, limit }: z.output<typeof searchInput>): Promise<Found> {
  const { core, botName, bot, caller } = visit;
  await countPerMinute(visit, 'searches', caller.countedAs, bot.limits.searchesPerMinute);
  await requireAudience(visit, caller.person);
  return searchOutput.parse({ passages: await core.knowledge.search(botName, query, limit) });
}

export function foundToText({ passages }: Found): string {
  const entries = passages.map((passage, index) => {
    const source = [originOf(passage), passage.url].filter(Boolean).join(', ');
    return `[${index + 1}] ${source}\n${passage.text}`;
  });
  return entries.join('\n\n') || 'Nothing in the knowledge matches that.';
}
