// The methods of the Bot API that Errand uses.
import { readKeyboard, readText } from './content.ts';
import { ApiError, badRequest, Mistake, tooManyRequests } from './errors.ts';
import { BOT, type Exchange, type Screen, type Sent, USERS, type World } from './world.ts';

const GROUP_LIMIT_PER_MINUTE = 20;
const RESPONSE_WINDOW_MS = 15_000;

/** Thrown after a message was posted, to keep the response from the bot. */
export class LostResponse extends Error {}

export function createMethods(world: World) {
  const { options, updates, violations, exchanges } = world;

  function roomOf(params) {
    const room = world.rooms.get(Number(params.chat_id));
    if (!room) throw badRequest('chat not found');
    if (!room.open) throw new ApiError(403, "Forbidden: bot can't initiate conversation with a user");
    if (!room.movedTo) return room;
    throw new ApiError(400, 'Bad Request: group chat was upgraded to a supergroup chat', {
      migrate_to_chat_id: room.movedTo,
    });
  }

  function screenOf(params): Screen {
    const screen = roomOf(params).screens.get(params.message_thread_id);
    if (!screen) throw new Mistake('message thread not found');
    return screen;
  }

  function sentOf(params, verb: string): Sent {
    const all = [...roomOf(params).screens.values()].flatMap(({ sent }) => sent);
    const sent = all.find(({ native, deleted }) => native.message_id === params.message_id && !deleted);
    if (!sent) throw badRequest(`message to ${verb} not found`);
    return sent;
  }

  function countTowardsFlood({ room }: Screen, kind: 'sends' | 'edits') {
    if (room.chat.type === 'private' || options.floodLimits === false) return;
    const waitMs = (room.recent[kind].at(-GROUP_LIMIT_PER_MINUTE) ?? 0) + 60_000 - Date.now();
    if (waitMs > 0) throw tooManyRequests(Math.ceil(waitMs / 1000));
    room.recent[kind].push(Date.now());
  }

  /** What a message responds to, if it is a private reply. */
  function exchangeFor(screen: Screen, params): Exchange | undefined {
    const { ephemeral_message_parameters: ephemeral, reply_parameters: reply } = params;
    const find = (matches: (exchange: Exchange) => unknown) => exchanges.findLast(matches);
    if (ephemeral?.callback_query_id) return find(({ queryId }) => queryId === ephemeral.callback_query_id);
    if (reply?.ephemeral_message_id) return find(({ ephemeralId }) => ephemeralId === reply.ephemeral_message_id);
    if (ephemeral) return find((one) => one.screen === screen && one.userId === ephemeral.receiver_user_id);
    if (reply) {
      const matches = (one: Exchange) => one.screen === screen && one.messageId === reply.message_id;
      return find((one) => matches(one) && !one.ended) ?? find(matches);
    }
    // Where an ephemeral message is not possible, the reply comes to the person's own chat, or a pointer to the group.
    const cannotWhisper = (one: Exchange) =>
      options.oldServer ||
      (!options.botIsAdmin && (!(one.queryId || one.ephemeralId) || Date.now() - one.at > RESPONSE_WINDOW_MS));
    const isPointer = params.reply_markup?.inline_keyboard?.[0]?.[0]?.url?.startsWith('https://t.me/');
    const concerns = (one: Exchange) => one.userId === screen.room.chat.id || (isPointer && one.screen === screen);
    return find((one) => !one.ended && one.screen.room.chat.type !== 'private' && cannotWhisper(one) && concerns(one));
  }

  function checkEphemeral(screen: Screen, params, exchange?: Exchange) {
    if (screen.room.chat.type === 'private') throw new Mistake('ephemeral messages are for groups only');
    const prompted =
      params.ephemeral_message_parameters.callback_query_id ?? params.reply_parameters?.ephemeral_message_id;
    const inTime = prompted && exchange && Date.now() - exchange.at <= RESPONSE_WINDOW_MS;
    if (!options.botIsAdmin && !inTime) throw badRequest('BOT_NOT_ADMIN');
  }

  function takeSpoiler({ spoilers }: Screen, text: string) {
    const [next] = spoilers;
    if (!next || next.matching?.test(text) === false || next.skip-- > 0) return undefined;
    spoilers.shift();
    if (next.how === 'error') throw new ApiError(500, 'Internal Server Error');
    if (typeof next.how === 'object') throw tooManyRequests(next.how.retryAfterSeconds);
    return next.how;
  }

  function post(params, text: string, file?: Sent['file']) {
    const screen = screenOf(params);
    const keys = readKeyboard(params.reply_markup);
    const exchange = exchangeFor(screen, params);
    const isEphemeral = Boolean(params.ephemeral_message_parameters) && !options.oldServer;
    if (isEphemeral) checkEphemeral(screen, params, exchange);
    else if (params.ephemeral_message_parameters) violations.push(`Shown to the whole group: ${text}`);
    else if (params.reply_parameters?.ephemeral_message_id) throw new Mistake('the reply must be ephemeral');

    const isPrivateReply = isEphemeral || (exchange && screen.room.chat.type === 'private');
    const lost = isPrivateReply ? undefined : takeSpoiler(screen, text);
    if (!isEphemeral) countTowardsFlood(screen, 'sends');

    const replyTo = params.reply_parameters?.message_id;
    const quoted = replyTo && { reply_to_message: { message_id: replyTo, chat: screen.room.chat } };
    const native = { ...world.newMessage(screen, BOT, isEphemeral), ...quoted, text };
    const asks = params.reply_markup?.force_reply && (params.reply_markup.input_field_placeholder ?? '');
    const sent = {
      screen,
      native,
      text,
      keys,
      file,
      asks,
      isPrivateReply,
      replyTo,
    };
    screen.sent.push(sent);
    if (!isPrivateReply) screen.everShown.push(text);
    Object.assign(screen, { draft: undefined, typingUntil: 0 });
    exchange?.replies.push(sent);
    if (!params.disable_notification) exchange?.end();
    if (lost) throw new LostResponse(lost);
    if (asks && screen.withholdsPrompts) throw new LostResponse('swallow');
    return native;
  }

  function postFile(params, kind: 'photo' | 'document') {
    const file = params.uploads[params[kind].replace('attach://', '')];
    if (!file?.data.length) throw badRequest('file must be non-empty');
    const isImage = /^(\x89PNG|\xff\xd8|RIFF)/.test(file.data.toString('latin1', 0, 4));
    if (kind === 'photo' && !isImage) throw badRequest('IMAGE_PROCESS_FAILED');
    return post(params, params.caption ?? '', { ...file, isPhoto: kind === 'photo' });
  }

  return {
    getMe: () => ({ ...BOT, can_join_groups: true, can_read_all_group_messages: !options.privacyMode }),
    getUpdates: (params) => updates.getUpdates(params),
    setWebhook: (params) => updates.setWebhook(params),
    deleteWebhook: (params) => updates.deleteWebhook(params),
    getMyCommands: ({ scope }) => world.menus.get(scope?.type) ?? [],
    setMyCommands({ scope, commands }) {
      if (commands.some(({ command }) => !/^[a-z\d_]{1,32}$/.test(command))) throw new Mistake('BOT_COMMAND_INVALID');
      const known = options.oldServer ? commands.map(({ is_ephemeral, ...rest }) => rest) : commands;
      world.menus.set(scope?.type, known);
    },

    sendMessage: (params) => post(params, readText(params, violations)),
    sendPhoto: (params) => postFile(params, 'photo'),
    sendDocument: (params) => postFile(params, 'document'),
    editMessageText(params) {
      const sent = sentOf(params, 'edit');
      const edit = { text: readText(params, violations), keys: readKeyboard(params.reply_markup) };
      countTowardsFlood(sent.screen, 'edits');
      if (JSON.stringify(edit) === JSON.stringify({ text: sent.text, keys: sent.keys })) {
        throw badRequest(
          'message is not modified: specified new message content and reply markup are exactly the same',
        );
      }
      Object.assign(sent, edit);
      sent.screen.everShown.push(edit.text);
      return Object.assign(sent.native, { text: edit.text });
    },
    deleteMessage(params) {
      sentOf(params, 'delete').deleted = true;
    },
    sendChatAction(params) {
      screenOf(params).typingUntil = Date.now() + 5000;
    },
    sendMessageDraft(params) {
      if (options.oldServer) throw new ApiError(404, 'Not Found');
      const screen = screenOf(params);
      if (screen.room.chat.type !== 'private') throw new Mistake('TEXTDRAFT_PEER_INVALID');
      if (!params.draft_id) throw new Mistake('RANDOM_ID_INVALID');
      screen.everShown.push(readText(params, violations, { isDraft: true }));
      screen.draft = { id: params.draft_id, canStop: params.can_stop, until: Date.now() + 30_000 };
    },

    answerCallbackQuery({ callback_query_id: id, text }) {
      const exchange = exchanges.findLast(({ queryId }) => queryId === id);
      if (!exchange || exchange.alert !== undefined || Date.now() - exchange.at > RESPONSE_WINDOW_MS) {
        throw badRequest('query is too old and response timeout expired or query ID is invalid');
      }
      if (text?.length > 200) throw new Mistake('MESSAGE_TOO_LONG');
      exchange.alert = text ?? '';
      exchange.end();
    },
    getChatMember(params) {
      const { members } = roomOf(params);
      const user = Object.values(USERS).find(({ id }) => id === params.user_id);
      if (!user) throw badRequest('PARTICIPANT_ID_INVALID');
      return { user, status: members.has(user.id) ? 'member' : 'left' };
    },
    getFile({ file_id: id }) {
      const size = world.files.get(id)?.length;
      if (size === undefined) throw badRequest('invalid file_id');
      if (size > 20 * 1024 * 1024) throw badRequest('file is too big');
      return { file_id: id, file_unique_id: id, file_size: size, file_path: `documents/${id}` };
    },
  };
}
