// Replies to clicks and commands, which only the person who acted may see.
import type { ForceReply, InlineKeyboardMarkup, Message, User } from 'grammy/types';
import type { Reply } from '../../src/channel/content.ts';
import type { Host } from '../../src/channel/host.ts';
import type { Address, Place } from '../../src/channel/message.ts';
import { RateLimited } from '../../src/channel/send-error.ts';
import { pause } from '../../src/support/time.ts';
import type { Client } from './client.ts';
import { upload } from './files.ts';
import { toReplyTarget, toTarget } from './ids.ts';
import { knowsEphemeralMessages } from './menu.ts';
import { sendPrompt } from './prompts.ts';
import { type Piece, renderAlert, renderReply } from './render-reply.ts';
import { sendText, type Target } from './text.ts';

/** A pressed button spins until it is answered, which Telegram allows for about fifteen seconds. */
const CLICK_PATIENCE_MS = 8000;
const LONGEST_WAIT_MS = 60_000;

const SENT_DIRECTLY = 'I have sent you a private message.';
const START_A_CHAT = 'My reply is for you alone. Open a private chat with me, press Start, then try again here.';
/** A command needs some sign that it arrived. */
const ACKNOWLEDGED: Reply = { markdown: '👍' };

export type Asker = {
  user: User;
  /** Where the message or button is. */
  here: Place;
  /** Where it takes effect. */
  place: Place;
  /** Either of these lets a bot that is no admin send ephemeral messages for a short while. */
  queryId?: string;
  ephemeralId?: number;
};

type Route = { to: Address; target: Target };

/** A reply that cannot be delivered is logged, since what it reports has already happened. */
export function createReplies(client: Client) {
  const { api, me, log } = client;
  const logFailure = (error: unknown) => void log.warn({ error }, 'Could not deliver a reply on Telegram');
  const openChat = { inline_keyboard: [[{ text: 'Open chat', url: `https://t.me/${me.username}?start=help` }]] };

  function sendPiece(target: Target, piece: Piece): Promise<Message> {
    const send = () => ('file' in piece ? upload(client, target, piece.file) : sendText(client, target, piece));
    // No outbox stands behind a reply, so it waits out a flood limit here.
    return send().catch(async (error) => {
      if (!(error instanceof RateLimited) || error.retryAfterMs > LONGEST_WAIT_MS) throw error;
      await pause(error.retryAfterMs);
      return send();
    });
  }

  async function sendBy({ to, target }: Route, pieces: Piece[], host: Host, { place }: Asker): Promise<boolean> {
    for (const piece of pieces) {
      // Several messages make one reply, and so one notification.
      const silent = piece !== pieces.at(-1) || undefined;
      const send = () => sendPiece({ ...target, disable_notification: silent }, piece).catch(logFailure);
      const isPrompt = 'text' in piece && piece.markup && (piece.form || to.chat !== place.replyTo.chat);
      const isEphemeral = Boolean(target.ephemeral_message_parameters);
      const prompt = isPrompt && { place, form: piece.form, text: piece.text.plain, isEphemeral };
      if (!(await (prompt ? sendPrompt(host, { replyTo: to }, prompt, send) : send()))) return false;
    }
    return true;
  }

  /** Tries an ephemeral message in a group, then the person's private chat. */
  async function deliver(host: Host, asker: Asker, pieces: Piece[]): Promise<'here' | 'directly' | 'nowhere'> {
    const { user, here, queryId, ephemeralId } = asker;
    const to = here.replyTo;
    if (!here.space) return (await sendBy({ to, target: toReplyTarget(to) }, pieces, host, asker)) ? 'here' : 'nowhere';

    const target: Target = {
      ...toTarget(to),
      ephemeral_message_parameters: { receiver_user_id: user.id, callback_query_id: queryId },
      reply_parameters: ephemeralId === undefined ? undefined : { ephemeral_message_id: ephemeralId },
    };
    const staysPrivate = ephemeralId !== undefined || (await knowsEphemeralMessages(client).catch(logFailure));
    if (staysPrivate && (await sendBy({ to, target }, pieces, host, asker))) return 'here';

    const direct = { platform: to.platform, chat: String(user.id), person: to.person };
    return (await sendBy({ to: direct, target: toTarget(direct) }, pieces, host, asker)) ? 'directly' : 'nowhere';
  }

  /** For Errand's own fixed words only. */
  async function inPublic({ replyTo }: Place, words: string, markup?: InlineKeyboardMarkup | ForceReply) {
    await sendText(client, toReplyTarget(replyTo), { text: { html: words, plain: words }, markup }).catch(logFailure);
  }

  async function toMessage(host: Host, asker: Asker, reply: Reply): Promise<void> {
    const pieces = renderReply(reply);
    const outcome = await deliver(host, asker, pieces.length > 0 ? pieces : renderReply(ACKNOWLEDGED));
    if (outcome === 'nowhere' && asker.here.space && pieces.length > 0)
      await inPublic(asker.here, START_A_CHAT, openChat);
  }

  async function toClick(host: Host, asker: Asker & { queryId: string }, pending: Promise<Reply>): Promise<void> {
    const answer = (text?: string, isAlert?: boolean) =>
      api.answerCallbackQuery({ callback_query_id: asker.queryId, text, show_alert: isAlert }).catch(logFailure);

    const impatience = setTimeout(answer, CLICK_PATIENCE_MS);
    const startedAt = Date.now();
    const reply = await pending.finally(() => clearTimeout(impatience));
    const answerable = Date.now() - startedAt < CLICK_PATIENCE_MS;

    const alert = renderAlert(reply);
    if (alert && answerable && (await answer(alert, true))) return;
    const pieces = renderReply(reply);
    const outcome = pieces.length > 0 ? await deliver(host, asker, pieces) : 'here';
    if (outcome !== 'nowhere' || !asker.here.space) {
      if (answerable) await answer(outcome === 'directly' ? SENT_DIRECTLY : undefined);
    } else if (!answerable || !(await answer(START_A_CHAT, true))) {
      await inPublic(asker.here, START_A_CHAT, openChat);
    }
  }

  return { toMessage, toClick, inPublic };
}
