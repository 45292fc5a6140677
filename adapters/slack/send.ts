import type { Attempt } from '../../src/channel/adapter.ts';
import type { Address } from '../../src/channel/message.ts';
import { ignoreRefusal, Unconfirmed } from '../../src/channel/send-error.ts';
import type { Slack } from './client.ts';
import type { SlackMessage } from './contents.ts';
import { isRefusal } from './errors.ts';
import type { Post } from './render.ts';
import { findOwnPost, keyOf, ownPosts } from './thread.ts';

export const NO_PREVIEWS = { unfurl_links: false, unfurl_media: false };
const BAD_BLOCKS = [
  'invalid_blocks',
  'invalid_blocks_format',
  'msg_blocks_too_long',
  'msg_blocks_too_many',
  'msg_too_long',
];

/** Posting has no idempotency key, so each post carries its own, by which a later attempt finds it. */
export const stamp = (key: string) => ({ event_type: 'errand_message', event_payload: { key } });

/** Returns the message's timestamp. */
export async function post(slack: Slack, to: Address, message: Post, { key, doubts }: Attempt): Promise<string> {
  // Slack drops metadata with no more than a warning, so a post that has none is known by its text.
  const isIt = (posted: SlackMessage) =>
    keyOf(posted) ? keyOf(posted) === key : Boolean(posted.text?.startsWith(message.text));
  const earlier = doubts > 0 && (await findOwnPost(slack, to, isIt));
  if (earlier) return earlier;
  const placement = { channel: to.chat, thread_ts: to.thread, metadata: stamp(key), mrkdwn: false, ...NO_PREVIEWS };
  const { ts } = await withPlainFallback(message, (body) => slack.web.chat.postMessage({ ...placement, ...body }));
  if (!ts) throw new Unconfirmed('chat.postMessage named no message');
  return ts;
}

export async function edit({ web }: Slack, to: Address, ts: string, { text, blocks }: Post, key?: string) {
  await web.chat.update({ channel: to.chat, ts, text, blocks, parse: 'none', metadata: key ? stamp(key) : undefined });
}

/** Best effort where Slack refuses: the message may be gone already. */
export async function remove({ web }: Slack, to: Address, ts: string) {
  await web.chat.delete({ channel: to.chat, ts }).catch(ignoreRefusal);
}

export async function removeRepeats(slack: Slack, to: Address, key: string): Promise<void> {
  // Every page of a thread starts with its root again.
  const copies = new Set<string>();
  for await (const ts of ownPosts(slack, to, (message) => keyOf(message) === key)) copies.add(ts);
  for (const ts of [...copies].sort().slice(1)) await remove(slack, to, ts);
}

type Body = { text: string; blocks?: Post['blocks']; parse: 'none' };

/** Slack expands Markdown into blocks of its own, and may then refuse them by limits that cannot be seen from here. */
export async function withPlainFallback<Result>({ text, blocks, plain }: Post, send: (body: Body) => Promise<Result>) {
  try {
    return await send({ text, blocks, parse: 'none' });
  } catch (error) {
    if (!plain || !isRefusal(error, ...BAD_BLOCKS)) throw error;
    return send({ text: plain, parse: 'none' });
  }
}
