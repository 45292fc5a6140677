import { cosine } from '../search/vectors.ts';
import type { Log } from '../support/log.ts';
import { cut } from '../support/text.ts';
import type { Embed } from './embedder.ts';

/** A question's vector, and its similarity to texts that have nothing to do with it. */
export type Meaning = { vector: number[]; unrelated: number };

const DEADLINE_MS = 3000;
const REST_MS = 30_000;
const MAX_QUESTION_CHARACTERS = 2000;

/** Models differ widely in how similar they find unrelated texts, so each question is measured against these. */
const UNRELATED = [
  'Lichens grow slowly on the north face of granite boulders.',
  'The second movement opens with a long solo for the oboe.',
  'Fold the egg whites into the batter, then bake until golden.',
  'Neptune takes about 165 years to travel once around the Sun.',
  'The goalkeeper was sent off shortly before half-time.',
];

/** Gives nothing while the embedder is down, and then rests, so that not every question waits for the deadline. */
export function createInterpreter(embed: Embed, log: Log): (question: string) => Promise<Meaning | undefined> {
  let yardsticks: number[][] | undefined;
  let restsUntil = 0;

  return async (question) => {
    if (Date.now() < restsUntil) return undefined;
    try {
      const signal = AbortSignal.timeout(DEADLINE_MS);
      const [[vector = []], others] = await Promise.all([
        embed([cut(question, MAX_QUESTION_CHARACTERS)], 'QUERY', signal),
        yardsticks ?? embed(UNRELATED, 'DOCUMENT', signal),
      ]);
      yardsticks = others;
      const similarities = others.map((other) => cosine(vector, other)).sort((one, other) => one - other);
      // The median, since a question may happen to be about one of them.
      return { vector, unrelated: similarities[similarities.length >> 1] ?? 0 };
    } catch (error) {
      restsUntil = Date.now() + REST_MS;
      log.warn({ error }, 'Could not embed a question; searching by words alone for now');
      return undefined;
    }
  };
}
