import { isAdmin } from '../access/people.ts';
import type { Reply } from '../channel/content.ts';
import type { Caller } from '../commands/action.ts';
import type { Core } from '../core.ts';
import { sentenceToMarkdown } from '../markdown/sentence.ts';
import { UserError } from '../support/errors.ts';
import { hashOf, randomToken } from '../support/token.ts';

const LIFETIME_MINUTES = 15;

const noteOf = (kind: string, token: string) => `link:${kind}:${hashOf(token)}`;

/**
 * Private, single-use links to `/KIND/TOKEN`, each with a state of its own. Opening one does not spend it, since chat
 * apps and scanners fetch links; submitting its page does.
 */
export const singleUseLinks = <State>(kind: string) => ({
  /** The route, with the token as its `token` parameter. */
  path: `/${kind}/:token` as const,

  /** `instead` is the command that does the same in a shell, for a link that would work only on Errand's machine. */
  async offer(caller: Caller, state: State, words: { text: string; label: string; instead?: string }): Promise<Reply> {
    const { core, settings, person } = caller;
    if (!core.web.isPublic && !isAdmin(core, settings, person.id)) {
      throw new UserError(
        'This needs a web page, and Errand has no public address. An admin can set `ERRAND_PUBLIC_URL`.',
      );
    }
    const token = randomToken();
    await core.notes.set(noteOf(kind, token), state, LIFETIME_MINUTES * 60_000);
    const url = `${core.web.url}/${kind}/${token}`;
    const text = `${words.text} The link is yours alone, and works once within ${LIFETIME_MINUTES} minutes.`;
    if (core.web.isPublic)
      return { card: { summary: words.label, sections: [{ text, buttons: [{ label: words.label, url }] }] } };
    // Platforms refuse a button that leads to a local address.
    const local = 'It works only on the machine that Errand runs on, since `ERRAND_PUBLIC_URL` is not set.';
    const instead = words.instead ? ` In a shell there, \`${words.instead}\` does the same.` : '';
    return { markdown: sentenceToMarkdown(`${text} ${local}${instead}\n\`${url}\``) };
  },

  peek: ({ notes }: Core, token: string) => notes.get<State>(noteOf(kind, token)),
  spend: ({ notes }: Core, token: string) => notes.take<State>(noteOf(kind, token)),
});
