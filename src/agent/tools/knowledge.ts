import { z } from 'zod';
import { saveTurn } from '../../conversation/save-turn.ts';
import { builtIn } from '../built-in.ts';
import { numbered } from '../citations.ts';

export const PASSAGES_PER_SEARCH = 5;

export const searchKnowledge = builtIn({
  name: 'search_knowledge',
  description: "Searches the team's documents again, when the passages that you were given do not answer the question.",
  status: 'Searching the knowledge',
  input: z.object({ query: z.string() }),
  isOn: ({ turn }) => turn.context?.passages !== undefined,
  async call({ query }, { core, botName, lease, turn }) {
    const all = turn.context?.passages ?? [];
    const found = (await core.knowledge.search(botName, query, PASSAGES_PER_SEARCH)).map((passage) => {
      const known = all.find(({ text }) => text === passage.text);
      if (!known) all.push(passage);
      return known ?? passage;
    });
    // The numbers must mean the same after a crash.
    await saveTurn(lease, turn);
    return { status: 'succeeded', text: numbered(all, found) || 'The knowledge has nothing on that.' };
  },
});
