// Tells whether an address leads to this very deployment: only one with this database and key can read the note.
import type { Core } from '../core.ts';
import type { App } from '../http/app.ts';
import { randomToken } from '../support/token.ts';

const LIFETIME_MS = 60_000;

export function echoRoute(app: App, { notes }: Core): void {
  app.get('/healthz/:question{[\\w-]{22}}', async (context) => {
    const answer = await notes.take<string>(`echo:${context.req.param('question')}`);
    return answer ? context.text(answer) : context.notFound();
  });
}

/** A path that this deployment alone answers, once, with `answer`. */
export async function prepareEcho({ notes }: Core): Promise<{ path: string; answer: string }> {
  const [question, answer] = [randomToken(), randomToken()];
  await notes.set(`echo:${question}`, answer, LIFETIME_MS);
  return { path: `/healthz/${question}`, answer };
}
