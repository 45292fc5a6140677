// Turns each update into a call on the host, however it arrived.
import type { CallbackQuery, Message, Update, User } from 'grammy/types';
import type { Adapter } from '../../src/channel/adapter.ts';
import type { Host } from '../../src/channel/host.ts';
import type { Place } from '../../src/channel/message.ts';
import type { Client } from './client.ts';
import { rawTextOf } from './content.ts';
import { toFormValues } from './forms.ts';
import { toChatIdentity, toId, toPerson, toPlace } from './ids.ts';
import {
  commandOf,
  repliedTo,
  toCommandRequest,
  toCommandText,
  toEventId,
  toInteraction,
  toMessage,
} from './inbound.ts';
import { STOP_ACTION } from './progress.ts';
import { findPrompt, markAnswered, type Prompt } from './prompts.ts';
import { createReplies } from './reply.ts';
import { toCardRef } from './send.ts';

export const ALLOWED_UPDATES = ['message', 'callback_query', 'stopped_message_generation'] as const;

const ANONYMOUS = 'I cannot tell who you are while you post as a group or channel. Send that again as yourself.';
const UNSEEN = 'Only you and I can see that message. To ask me something in this group, use `/ask`.';
const WHAT_TO_ASK = 'What would you like to ask?';

/** What remains of an update that may take long. It rejects only when storage fails, and is safe to repeat. */
export type SlowWork = () => Promise<void>;

/** Stores a message, which is quick, or returns the work that a command, a click or a form's answer needs. */
export type UpdateReader = (update: Update, host: Host) => Promise<SlowWork | undefined>;

export function createUpdateReader(client: Client, lookUp: Adapter['lookUp']): UpdateReader {
  const { me } = client;
  const replies = createReplies(client);

  /** A prompt that had to go to a private chat still acts in its group, while the person belongs to that. */
  async function placeOf(prompt: Prompt | undefined, user: User, here: Place): Promise<Place> {
    if (here.space || !prompt?.place.space) return here;
    const found = await lookUp(toId(user.id), prompt.place.space, false).catch(() => undefined);
    return found?.member ? prompt.place : here;
  }

  async function click(query: CallbackQuery, message: Message, action: string, host: Host) {
    const { person, place: here } = toInteraction(message, query.from);
    const prompt = here.space ? undefined : await findPrompt(host, here, message);
    const place = await placeOf(prompt, query.from, here);
    // A private reply may have the same buttons as a card. In a private chat, only such a reply quotes a message.
    const isPrivateReply = here.space ? message.ephemeral_message_id !== undefined : prompt || repliedTo(message);
    const posted = isPrivateReply ? undefined : toCardRef(message);
    const reply =
      action === STOP_ACTION
        ? host.stop({ person, place }).then(() => ({}))
        : host.click({ person, place, action, posted });
    await replies.toClick(host, { user: query.from, here, place, queryId: query.id }, reply);
  }

  async function readMessage(message: Message, user: User, id: string, host: Host): Promise<SlowWork | undefined> {
    const command = commandOf(message, me);
    const commandText = command && toCommandText(command);
    if (command?.target === 'other') return undefined;

    const { person, place: here } = toInteraction(message, user);
    const asker = { user, here, place: here, ephemeralId: message.ephemeral_message_id };
    const asks = command?.name === 'ask';
    if (message.sender_chat || user.is_bot) {
      const isAnonymous = message.sender_chat && !message.is_automatic_forward;
      return isAnonymous && (asks || commandText !== undefined) ? () => replies.inPublic(here, ANONYMOUS) : undefined;
    }
    if (commandText !== undefined) {
      const request = toCommandRequest(message, user, id, commandText);
      return async () => replies.toMessage(host, asker, await host.command(request));
    }

    const original = repliedTo(message);
    const isEphemeral = message.ephemeral_message_id !== undefined;
    const mayAnswerForm = !command && (isEphemeral || original?.from?.id === me.id);
    const prompt = mayAnswerForm ? await findPrompt(host, here, original) : undefined;
    if (prompt?.answeredBy === id) return undefined;
    if (prompt?.form && !prompt.answeredBy) {
      const submission = { person, action: prompt.form.action, values: toFormValues(prompt.form, rawTextOf(message)) };
      return async () => {
        const place = await placeOf(prompt, user, here);
        const reply = await host.submit({ ...submission, place });
        await markAnswered(host, here, prompt, id);
        await replies.toMessage(host, { ...asker, place }, reply);
      };
    }
    // A turn would answer in front of the group what the group never saw.
    if (isEphemeral) return () => replies.toMessage(host, asker, { markdown: UNSEEN });

    const said = toMessage(message, user, id, me);
    if (!said) return undefined;
    // Tapping /ask in the menu sends it at once, with no question.
    if (asks && !said.text && !said.quote && !said.attachments) {
      return () => replies.inPublic(here, WHAT_TO_ASK, { force_reply: true, selective: true });
    }
    await host.receive(said);
    return undefined;
  }

  const read: UpdateReader = async (
    { update_id: updateId, message, callback_query: query, stopped_message_generation: stopped },
    host,
  ) => {
    if (query?.message && query.data) {
      const { message: pressed, data } = query;
      return () => click(query, pressed, data, host);
    }
    if (stopped) {
      const { chat, message_thread_id: topic } = stopped;
      await host.stop({ person: toPerson({ ...chat, is_bot: false }), place: toPlace(chat, topic, chat.id) });
    } else if (message?.migrate_to_chat_id || message?.migrate_from_chat_id) {
      const { chat, migrate_from_chat_id: from = chat.id, migrate_to_chat_id: to = chat.id } = message;
      await host.moveChat(toChatIdentity(from), toChatIdentity(to));
    } else if (message?.from) {
      return readMessage(message, message.from, toEventId(message, updateId, me), host);
    }
    return undefined;
  };

  /** Such a failure would come back with every attempt, and keep all later updates waiting. */
  function skipUnreadable(error: unknown): undefined {
    if (!(error instanceof TypeError)) throw error;
    client.log.error({ error }, 'Skipped an update from Telegram that could not be handled');
  }

  return async (update, host) => {
    const slowWork = await read(update, host).catch(skipUnreadable);
    return slowWork && (() => slowWork().catch(skipUnreadable));
  };
}
