// Answers, cards and files from the outbox.
import type { Message } from 'grammy/types';
import type { Adapter, Attempt } from '../../src/channel/adapter.ts';
import type { Address } from '../../src/channel/message.ts';
import { ignoreRefusal, Refused, RepeatsSpent, Unconfirmed, Unreachable } from '../../src/channel/send-error.ts';
import { renderCard } from './card.ts';
import type { Client } from './client.ts';
import { upload } from './files.ts';
import { isPrivate, messageIdIn, toMessageRef, toReplyTarget, toTarget } from './ids.ts';
import { removeProgress, type Shown } from './progress.ts';
import { type Part, REPEAT_MARK } from './render.ts';
import { editText, joinTexts, sendText, type Text } from './text.ts';

/** Telegram has no way to find an earlier post, so each repeat may be one more copy. */
const MAX_REPEATS = 1;
/** Ends the reference of a repeated card, which keeps its mark through edits since the first copy may still be there. */
const REPEATED = ':repeated';

/** What `editCard` needs to find a card again. */
export const toCardRef = ({ chat, message_id: id, text }: Message): string =>
  toMessageRef(chat.id, id) + (text?.startsWith(REPEAT_MARK.plain) ? REPEATED : '');

type Sender = Pick<Adapter<Part, Shown>, 'send' | 'sendCard' | 'editCard' | 'sendFile'>;

/** In a private chat it is plain what is being answered. */
const answering = (to: Address) => (isPrivate(to) ? toTarget(to) : toReplyTarget(to));

export function createSender(client: Client): Sender {
  /** Posts, with a mark if this may be a repeat. */
  async function post<Sent>({ doubts }: Attempt, request: (mark?: Text) => Promise<Sent>) {
    if (doubts === 0) return request();
    if (doubts > MAX_REPEATS) throw new RepeatsSpent('Telegram confirmed neither a message nor its repeat.');
    // The one repeat is not spent while Telegram is down.
    await client.api.getMe().catch((error) => {
      throw error instanceof Unconfirmed ? new Unreachable(error.message) : error;
    });
    return request(REPEAT_MARK);
  }

  return {
    async send(to, { text, opens }, attempt) {
      const shown = attempt.replaces?.shown;
      const progressId = messageIdIn(to, shown?.message);
      if (shown && progressId) {
        const edit = editText(client, { chat_id: Number(to.chat), message_id: progressId }, { text });
        if (await edit.then(() => true, ignoreRefusal)) return;
        await removeProgress(client, to, shown);
      }
      const target = opens ? answering(to) : toTarget(to);
      await post(attempt, (mark) => sendText(client, target, { text: joinTexts([mark, text], '\n') }));
    },

    async sendCard(to, card, attempt) {
      const { text, markup } = renderCard(card);
      const sent = await post(attempt, (mark) =>
        sendText(client, answering(to), { text: joinTexts([mark, text], '\n'), markup }),
      );
      return toCardRef(sent);
    },

    async editCard(to, posted, card) {
      const id = messageIdIn(to, posted.replace(REPEATED, ''));
      if (!id) throw new Refused('The card was posted before the group became a supergroup.');
      const { text, markup } = renderCard(card);
      const marked = joinTexts([posted.endsWith(REPEATED) ? REPEAT_MARK : undefined, text], '\n');
      await editText(client, { chat_id: Number(to.chat), message_id: id }, { text: marked, markup });
    },

    async sendFile(to, file, attempt) {
      await post(attempt, (mark) => upload(client, { ...answering(to), caption: mark?.plain }, file));
    },
  };
}
