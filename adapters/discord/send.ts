import { type APIMessage, RESTJSONErrorCodes as Codes, SnowflakeUtil } from 'discord.js';
import type { Adapter, Attempt } from '../../src/channel/adapter.ts';
import type { Address } from '../../src/channel/message.ts';
import type { Part } from './answer.ts';
import { refusedWith } from './api.ts';
import { renderCard } from './card.ts';
import { escapeDiscordText } from './markdown.ts';
import type { Payload } from './payload.ts';
import type { Post, Posts } from './posts.ts';
import type { Progress, Shown } from './progress.ts';
import { componentTexts } from './reading.ts';

/** Discord promises to recognise a nonce for "a few minutes". This is the part of that which is relied on. */
const NONCE_TRUSTED_MS = 60_000;

type Sending = Pick<Adapter<Part, Shown>, 'send' | 'sendCard' | 'editCard' | 'sendFile'>;

export function createSending(posts: Posts, progress: Progress): Sending {
  /** The nonce settles a recent doubt exactly. An older post can only be told by what it shows. */
  async function postOnce(to: Address, payload: Payload, { key, doubts }: Attempt, twins = 0): Promise<Post> {
    const earlier = doubts > 0 && (await posts.postedTo(to)).filter((post) => shows(post, payload))[twins];
    if (earlier && Date.now() - SnowflakeUtil.timestampFrom(earlier.id) > NONCE_TRUSTED_MS) {
      return { channel: earlier.channel_id, id: earlier.id };
    }
    return posts.create(to, payload, key);
  }

  return {
    async send(to, { content, twins }, attempt) {
      const shown = await progress.find(to, attempt.replaces);
      if (shown && (await posts.edit(shown, { content }))) return;
      // A progress message whose id was never noted cannot be found again once it has become the answer.
      const maybeEdited = attempt.doubts > 0 && attempt.replaces && !attempt.replaces.shown.post;
      if (maybeEdited && (await posts.postedTo(to)).some((post) => post.edited_timestamp && shows(post, { content })))
        return;
      await postOnce(to, { content }, attempt, twins);
    },

    async sendCard(to, card, attempt) {
      const { channel, id } = await postOnce(to, renderCard(card), attempt);
      return `${channel}/${id}`;
    },

    async editCard(_to, posted, card) {
      const [channel = '', id = ''] = posted.split('/');
      await posts.edit({ channel, id }, renderCard(card));
    },

    async sendFile(to, file, attempt) {
      try {
        await postOnce(to, { files: [file] }, attempt);
      } catch (error) {
        const tooLarge = refusedWith(error, Codes.RequestEntityTooLarge);
        if (!tooLarge && !refusedWith(error, Codes.MissingPermissions)) throw error;
        const reason = tooLarge ? 'it is larger than Discord allows here' : 'I lack the Attach Files permission here';
        await postOnce(to, { content: `I could not post ${escapeDiscordText(file.name)}: ${reason}.` }, attempt);
      }
    },
  };
}

/** Discord trims text and rewrites file names, so files are told by their size. */
function shows(post: APIMessage, { content = '', components, files = [] }: Payload): boolean {
  if (components) return componentTexts(post.components, true).join() === componentTexts(components, true).join();
  const sizes = post.attachments.map(({ size }) => size);
  return post.content === content.trim() && sizes.join() === files.map(({ data }) => data.length).join();
}
