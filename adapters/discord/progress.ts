import type { OnScreen, ProgressDisplay } from '../../src/channel/adapter.ts';
import type { Address } from '../../src/channel/message.ts';
import { renderProgress, WORKING_LINE } from './answer.ts';
import type { Post, Posts } from './posts.ts';

/** Discord allows about five changes in five seconds in a channel, and the answer needs one of them. */
const EDIT_INTERVAL_MS = 1250;
/** Typing fades after ten seconds. */
const TYPING_REFRESH_MS = 8000;

/** Empty while there is only typing. `posting` is noted first, so that a crash cannot leave a post nobody knows of. */
export type Shown = { posting?: true; post?: Post; content?: string };

export type Progress = ProgressDisplay<Shown> & {
  find(to: Address, onScreen?: OnScreen<Shown>): Promise<Post | undefined>;
};

/** Typing until there is something to read, then one message that is edited. */
export function createProgress(posts: Posts): Progress {
  const find: Progress['find'] = async (to, onScreen) => {
    if (!onScreen) return undefined;
    const { shown, stale } = onScreen;
    if (shown.post || !(shown.posting || stale)) return shown.post;
    const found = (await posts.postedTo(to)).findLast(({ content }) => content.endsWith(WORKING_LINE));
    return found && { channel: found.channel_id, id: found.id };
  };

  return {
    find,
    intervalMs: () => EDIT_INTERVAL_MS,
    refreshMs: () => TYPING_REFRESH_MS,

    async show(to, soFar, { key, onScreen, remember, checkLease }) {
      const content = renderProgress(soFar);
      if (onScreen?.shown.content === content && !onScreen.stale) return onScreen.shown;

      let post = await find(to, onScreen);
      checkLease();
      if (!post && content === WORKING_LINE) {
        await posts.showTyping(to);
        return {};
      }
      if (post) {
        await posts.edit(post, { content });
        if (!onScreen?.shown.post) await remember({ post });
      } else {
        await remember({ posting: true });
        post = await posts.create(to, { content }, key);
        await remember({ post }, { isNew: true });
      }
      return { post, content };
    },

    async clear(to, onScreen) {
      const post = await find(to, onScreen);
      if (post) await posts.remove(post);
    },
  };
}
