import type { Reply } from '../channel/content.ts';
import type { Interaction } from '../channel/host.ts';
import type { Core } from '../core.ts';
import { sentenceToMarkdown } from '../markdown/sentence.ts';
import { UserError } from '../support/errors.ts';
import type { Caller } from './action.ts';

/** A reply of Errand's own words, in which only backticks are markup. */
export const say = (sentence: string): Reply => ({ markdown: sentenceToMarkdown(sentence) });

/** Runs a handler on current settings, so that rights are never stale, and turns a mistake into its reply. */
export async function replyTo(
  core: Core,
  { person, place }: Interaction,
  handle: (caller: Caller) => Promise<Reply>,
): Promise<Reply> {
  try {
    return await handle({ core, person, place, settings: await core.settings.current() });
  } catch (error) {
    if (error instanceof UserError) return { ...say(error.message), failed: true };
    throw error;
  }
}
