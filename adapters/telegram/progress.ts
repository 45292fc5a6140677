// A draft in a private chat. In a group, or where drafts are refused, typing and then one message that is edited.
import { createHash } from 'node:crypto';
import type { Display, ProgressDisplay } from '../../src/channel/adapter.ts';
import type { Address } from '../../src/channel/message.ts';
import { ignoreRefusal, Unconfirmed } from '../../src/channel/send-error.ts';
import type { Client } from './client.ts';
import { isPrivate, messageIdIn, toMessageRef, toReplyTarget, toTarget } from './ids.ts';
import { renderProgress } from './render.ts';
import { editText, sendText, type Text, toText, withPlainFallback } from './text.ts';

const PRIVATE_INTERVAL_MS = 1000;
/** A group allows 20 edits a minute. This leaves some for the answer and for cards. */
const GROUP_INTERVAL_MS = 4000;
/** Typing fades after five seconds. */
const REFRESH_MS = 4000;

/** Not ASCII, so it can be none of the core's actions. */
export const STOP_ACTION = '■';
const STOP_BUTTON = { inline_keyboard: [[{ text: 'Stop', callback_data: STOP_ACTION }]] };

/** Reads well enough if it stays, as it does when a crash or a lost response hides its id. */
const OPENING = toText('On it.', 'i');

export type Shown = {
  /** The best form that has not been refused. */
  form: 'draft' | 'message' | 'typing';
  message?: string;
  /** Of the text in that message. */
  digest?: number;
};

/** A positive 32-bit number, as a draft's id must be. */
const digestOf = (text: string) => createHash('sha256').update(text).digest().readUInt32BE() >>> 1 || 1;

/** Drafts and typing fade by themselves, so only a message needs removing. */
export async function removeProgress({ api }: Client, to: Address, shown: Shown): Promise<void> {
  const id = messageIdIn(to, shown.message);
  if (id) await api.deleteMessage({ chat_id: Number(to.chat), message_id: id }).catch(ignoreRefusal);
}

export function createProgress(client: Client): ProgressDisplay<Shown> {
  const { api } = client;

  const showDraft = (to: Address, text: Text, key: string) =>
    withPlainFallback(text, (content) =>
      api.sendMessageDraft({ ...toTarget(to), ...content, draft_id: digestOf(key), can_stop: true }),
    ).catch(ignoreRefusal);

  /** Telegram cannot find a message again, so one gets its text and its button only once its id is stored. */
  async function openMessage(to: Address, { remember }: Display<Shown>): Promise<Shown> {
    // A second try after one in doubt could leave one more behind.
    const sent = await sendText(client, toReplyTarget(to), { text: OPENING }).catch((error) =>
      error instanceof Unconfirmed ? undefined : ignoreRefusal(error),
    );
    if (!sent) return { form: 'typing' };
    const shown: Shown = { form: 'message', message: toMessageRef(to.chat, sent.message_id) };
    await remember(shown, { isNew: true });
    return shown;
  }

  return {
    intervalMs: (to) => (isPrivate(to) ? PRIVATE_INTERVAL_MS : GROUP_INTERVAL_MS),
    refreshMs: () => REFRESH_MS,

    async show(to, soFar, display) {
      const { onScreen } = display;
      let shown: Shown = onScreen?.shown ?? { form: isPrivate(to) ? 'draft' : 'message' };
      const text = renderProgress(soFar);
      if (shown.form === 'draft' && (await showDraft(to, text, display.key))) return shown;

      if (text.plain && shown.form !== 'typing' && !messageIdIn(to, shown.message))
        shown = await openMessage(to, display);
      const id = messageIdIn(to, shown.message);
      if (id) {
        const digest = digestOf(text.html);
        // An empty text cannot be shown, so the last one stays while the model starts over.
        if (!text.plain || (digest === shown.digest && !onScreen?.stale)) return shown;
        await editText(client, { chat_id: Number(to.chat), message_id: id }, { text, markup: STOP_BUTTON });
        return { ...shown, digest };
      }
      await api.sendChatAction({ ...toTarget(to), action: 'typing' }).catch(ignoreRefusal);
      return shown.form === 'draft' ? { form: 'message' } : shown;
    },

    clear: (to, { shown }) => removeProgress(client, to, shown),
  };
}
