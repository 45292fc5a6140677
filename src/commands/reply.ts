import type { CardSection, Reply } from '../channel/content.ts';
import type { Interaction } from '../channel/host.ts';
import { adapterFor, type Core } from '../core.ts';
import { formLinks } from '../http/form-link.ts';
import { sentenceToMarkdown } from '../markdown/sentence.ts';
import { UserError } from '../support/errors.ts';
import type { Caller } from './action.ts';

/** A reply of Errand's own words, in which only backticks are markup. */
export const say = (sentence: string): Reply => ({ markdown: sentenceToMarkdown(sentence) });

/** A card that a command shows before it does anything. */
export const question = (section: CardSection & { title: string }): Reply => ({
  card: { summary: section.title, sections: [section] },
  isQuestion: true,
});

/**
 * Runs a handler on current settings, so that rights are never stale. A mistake becomes the reply, and a form that the
 * platform cannot show becomes a link to it.
 */
export async function replyTo(
  core: Core,
  { person, place }: Interaction,
  handle: (caller: Caller) => Promise<Reply>,
): Promise<Reply> {
  try {
    const caller = { core, person, place, settings: await core.settings.current() };
    const reply = await handle(caller);
    const { form } = reply;
    if (!form || adapterFor(core, place.replyTo.platform).canShow?.(form)) return reply;
    const words = {
      text: `${form.title}: fill in the form on the web.`,
      label: 'Open the form',
      instead: 'errand chat',
    };
    return await formLinks.offer(caller, { person, place, form }, words);
  } catch (error) {
    if (error instanceof UserError) return { ...say(error.message), failed: true };
    throw error;
  }
}
