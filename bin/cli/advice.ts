import type { Platform } from '../../src/channel/adapter.ts';
import type { Core } from '../../src/core.ts';
import { DEFAULT_BOT } from '../../src/settings/schema.ts';
import { UserError } from '../../src/support/errors.ts';

export const MODEL_ADVICE = `To add a model, put its name and key in .env and start again:
  ERRAND_MODEL=anthropic:MODEL   and ANTHROPIC_API_KEY=...
  ERRAND_MODEL=openai:MODEL      and OPENAI_API_KEY=...
  ERRAND_MODEL=google:MODEL      and GEMINI_API_KEY=...
  ERRAND_MODEL=ollama:MODEL      needs no key`;

export const platformAdvice = (platforms: Pick<Platform, 'name'>[]): string =>
  `To add a chat platform, run one of these (in a checkout, "errand" is "npm run -s errand --"):\n${platforms
    .map(({ name }) => `  errand setup ${name}`)
    .join('\n')}`;

/** What keeps the bots from using their models, as far as can be told without asking one. */
export async function modelAdvice({ models, settings }: Core): Promise<string[]> {
  const { bots } = settings.known();
  const advice = new Set<string>();
  for (const bot of Object.keys(bots).length > 0 ? Object.values(bots) : [DEFAULT_BOT]) {
    let names: string[] = [];
    try {
      names = models.namesFor(bot);
      await Promise.all(names.map((name) => models.load(name, bot)));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      advice.add(names.length > 0 ? error.message : MODEL_ADVICE);
    }
  }
  return [...advice];
}
