import type { Feature } from '../feature.ts';
import { knowledgeCommands } from './commands.ts';
import { readListedSources } from './read-here.ts';
import { keepEmbedding, keepIngesting } from './work.ts';

export const knowledgeFeature: Feature = {
  commands: knowledgeCommands,
  fileApplied: readListedSources,
  // The HTTP role searches for assistants, and may run apart from the workers.
  routes: (_app, { knowledge }) => void knowledge.prepare?.(),
  async work(core, signal) {
    void core.knowledge.prepare?.();
    await Promise.all([keepIngesting(core, signal), keepEmbedding(core, signal)]);
  },
};
