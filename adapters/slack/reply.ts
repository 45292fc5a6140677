import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { FileContent, Form, Reply } from '../../src/channel/content.ts';
import { ignoreRefusal, RateLimited, Refused } from '../../src/channel/send-error.ts';
import { renderCard } from './cards.ts';
import { type Slack, TIMEOUT_MS } from './client.ts';
import { upload } from './files.ts';
import { renderForm } from './forms.ts';
import type { People } from './people.ts';
import { isDirect, toNeutralId } from './places.ts';
import { type Post, renderAnswer } from './render.ts';
import { NO_PREVIEWS, post, withPlainFallback } from './send.ts';

/** Where an interaction began. A modal carries it along, since its submission names no channel. */
export const origin = z.object({ chat: z.string(), thread: z.string().optional(), responseUrl: z.string().optional() });

export type Asker = z.infer<typeof origin> & { user: string; trigger?: string };

export async function replyPrivately(slack: Slack, people: People, asker: Asker, reply: Reply): Promise<void> {
  const directAddress = () => people.directAddress(toNeutralId(asker.user));

  /** Ephemeral messages need the bot in the channel, and a response URL wears out. A DM is the last resort. */
  async function show(message: Post) {
    const { chat: channel, thread: thread_ts, user } = asker;
    try {
      await withPlainFallback(message, (body) => slack.web.chat.postEphemeral({ ...body, channel, thread_ts, user }));
    } catch (error) {
      if (!(error instanceof Refused || error instanceof RateLimited)) throw error;
      if (await respondByUrl(slack, asker, message)) return;
      await post(slack, await directAddress(), message, { key: randomUUID(), doubts: 0 });
    }
  }
  async function say(markdown: string) {
    for (const part of renderAnswer({ markdown, tasks: [] })) await show(part);
  }
  async function hand(file: FileContent) {
    const to = await directAddress();
    await upload(slack, to, file, 0);
    if (!isDirect(asker.chat)) await say('The file is in your direct messages with me.');
  }

  if (reply.form && !(await openForm(slack, asker, reply.form))) await say('The form did not open. Please try again.');
  if (reply.markdown) await say(reply.markdown);
  if (reply.card) await show(renderCard(reply.card));
  if (reply.file) await hand(reply.file);
}

async function openForm({ web }: Slack, asker: Asker, form: Form): Promise<boolean> {
  if (!asker.trigger) return false;
  const view = { ...renderForm(form), private_metadata: JSON.stringify(origin.parse(asker)) };
  return Boolean(await web.views.open({ trigger_id: asker.trigger, view }).catch(ignoreRefusal));
}

async function respondByUrl({ fetch }: Slack, { responseUrl, thread }: Asker, { text, blocks }: Post) {
  if (!responseUrl) return false;
  const placement = { response_type: 'ephemeral', replace_original: false, thread_ts: thread };
  const response = await fetch(responseUrl, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ ...placement, ...NO_PREVIEWS, text, blocks }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  await response.text();
  return response.ok;
}
