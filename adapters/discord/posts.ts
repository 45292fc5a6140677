import { type APIMessage, RESTJSONErrorCodes as Codes, Routes, SnowflakeUtil } from 'discord.js';
import { LRUCache } from 'lru-cache';
import type { Address } from '../../src/channel/message.ts';
import { ignoreRefusal } from '../../src/channel/send-error.ts';
import { cut } from '../../src/support/text.ts';
import { type Api, refusedWith } from './api.ts';
import { type Payload, toRequest } from './payload.ts';
import { compareSnowflakes } from './place.ts';
import { readableText } from './reading.ts';

const MAX_THREAD_NAME_CHARS = 80;

/** How far back to look for a post that answers no message. */
const UNPROMPTED_SEARCH_MS = 60 * 60_000;

export type Post = { channel: string; id: string };
export type Posts = ReturnType<typeof createPosts>;

/** The bot's own messages: where they go, and how they are made, found, changed and removed. */
export function createPosts(api: Api, botId: string) {
  const threads = new LRUCache<string, string, string>({
    max: 10_000,
    ignoreFetchAbort: true,
    fetchMethod: (message, _stale, { context: chat }) => startThread(chat, message),
  });

  /** Gives the thread, or the channel itself if Discord allows none there. */
  async function startThread(chat: string, message: string): Promise<string> {
    const question = await api.get<APIMessage>(Routes.channelMessage(chat, message)).catch(ignoreRefusal);
    if (question?.thread) return message;
    const topic =
      question &&
      readableText(question, botId)
        .replace(/<[@#][&!]?\d+>/g, '')
        .replace(/\s+/g, ' ')
        .trim();
    try {
      await api.post(Routes.threads(chat, message), { body: { name: cut(topic || 'Errand', MAX_THREAD_NAME_CHARS) } });
      return message;
    } catch (error) {
      return refusedWith(error, Codes.ThreadAlreadyCreatedForMessage) ? message : (ignoreRefusal(error) ?? chat);
    }
  }

  const channelFor = async ({ chat, thread = chat }: Address): Promise<string> =>
    thread === chat ? chat : threads.forceFetch(thread, { context: chat });

  /** In an open channel, a post says which message it answers. */
  const repliedTo = (to: Address, channel: string) =>
    channel === to.chat && to.thread !== to.chat ? to.message : undefined;

  /** A new message reopens an archived thread, but a change to an old one does not. */
  async function reopening(channel: string, change: () => Promise<unknown>): Promise<void> {
    try {
      await change();
    } catch (error) {
      if (!refusedWith(error, Codes.InvalidActionOnArchivedThread)) throw error;
      await api.patch(Routes.channel(channel), { body: { archived: false } });
      await change();
    }
  }

  return {
    async create(to: Address, payload: Payload, nonce: string): Promise<Post> {
      const channel = await channelFor(to);
      const { body, files } = toRequest(payload);
      const post = (message_id?: string) =>
        api.post<APIMessage>(Routes.channelMessages(channel), {
          body: {
            ...body,
            nonce,
            enforce_nonce: true,
            message_reference: message_id && { message_id, fail_if_not_exists: false },
          },
          files,
        });
      const { id } = await post(repliedTo(to, channel)).catch((error: unknown) => {
        if (refusedWith(error, Codes.CannotReplyWithoutPermissionToReadMessageHistory)) return post();
        throw error;
      });
      return { channel, id };
    },

    /** What the bot has posted at this address since the message that it is answering, oldest first. */
    async postedTo(to: Address): Promise<APIMessage[]> {
      const channel = await channelFor(to);
      const after = to.message ?? String(SnowflakeUtil.generate({ timestamp: Date.now() - UNPROMPTED_SEARCH_MS }));
      const query = new URLSearchParams({ after, limit: '100' });
      const found = await api.get<APIMessage[]>(Routes.channelMessages(channel), { query }).catch(ignoreRefusal);
      return (found ?? [])
        .filter((post) => post.author.id === botId && post.message_reference?.message_id === repliedTo(to, channel))
        .sort((a, b) => compareSnowflakes(a.id, b.id));
    },

    /** False if someone has deleted the message. */
    edit: ({ channel, id }: Post, payload: Payload): Promise<boolean> =>
      stillThere(reopening(channel, () => api.patch(Routes.channelMessage(channel, id), toRequest(payload)))),

    remove: ({ channel, id }: Post) =>
      stillThere(reopening(channel, () => api.delete(Routes.channelMessage(channel, id)))),

    showTyping: async (to: Address) => api.post(Routes.channelTyping(await channelFor(to))),
  };
}

const stillThere = (change: Promise<void>): Promise<boolean> =>
  change.then(
    () => true,
    (error: unknown) => (refusedWith(error, Codes.UnknownMessage) ? false : Promise.reject(error)),
  );
