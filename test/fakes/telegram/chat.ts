// One conversation, as the people in it see and use it.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Post, PrivateReply, SayOptions, Who } from '../platform.ts';
import type { Key } from './content.ts';
import { BOT, type Exchange, OTHER_BOT, type Screen, type Sent, USERS, type World } from './world.ts';

const BUTTON_WAIT_MS = 30_000;

/** Errand numbers the buttons of a card with several sections, and adds word joiners that nobody sees. */
const labelOf = (key: Key) => key.text.replace(/^\d+ · /, '');
const visible = (text: string) => text.replaceAll('\u2060', '');

const toPost = ({ text, keys, file }: Sent): Post => ({
  text: visible(text),
  buttons: keys.map((key) => ({ label: labelOf(key), url: key.url })),
  files: file ? [{ name: file.name, data: file.data }] : [],
});

const entitiesIn = (text: string) =>
  [...text.matchAll(/(?<!\S)(?:\/\w+(?:@\w+)?|@\w+)/g)].map(({ 0: words, index }) => ({
    type: words.startsWith('/') ? 'bot_command' : 'mention',
    offset: index,
    length: words.length,
  }));

export function createChat(world: World, screen: Screen) {
  const { room, topic } = screen;
  const { options, updates } = world;
  const inGroup = room.chat.type !== 'private';
  const shown = () => screen.sent.filter((sent) => !sent.deleted && !sent.isPrivateReply);

  function compose(who: Who, text: string, fields = {}, isEphemeral = false) {
    const { file, ...rest } = fields;
    const topicStart = topic && {
      message_id: topic,
      chat: room.chat,
      from: BOT,
      forum_topic_created: { name: 'Topic' },
    };
    const words = file ? { caption: text, caption_entities: entitiesIn(text) } : { text, entities: entitiesIn(text) };
    const message = { ...world.newMessage(screen, USERS[who], isEphemeral), reply_to_message: topicStart };
    return { ...message, ...(text && words), ...(file && attach(file)), ...rest };
  }

  function attach({ name, mediaType, data }) {
    const id = `file${world.newId()}`;
    const file = { file_id: id, file_unique_id: id, file_size: data.length };
    world.files.set(id, data);
    if (mediaType === 'image/jpeg') return { photo: [{ ...file, width: 800, height: 600 }] };
    return { document: { ...file, file_name: name, mime_type: mediaType } };
  }

  function send(message) {
    room.open = true;
    const original = message.reply_to_message;
    const repliesToBot = original?.from === BOT && !original.forum_topic_created;
    const forBot = repliesToBot || message.message_id === 0 || (message.text ?? message.caption)?.startsWith('/');
    const hidden = inGroup && options.privacyMode && !options.botIsAdmin && !forBot;
    return hidden ? undefined : updates.push(room.chat.id, { message });
  }

  /** Resolves once the bot has responded to what `act` sends. */
  async function exchange(who: Who, ids: Partial<Exchange>, act: () => unknown): Promise<PrivateReply> {
    const entry = { ...ids, userId: USERS[who].id, screen, at: Date.now(), replies: [] };
    await new Promise<void>((resolve) => {
      const end = () => resolve(void Object.assign(entry, { ended: true }));
      world.exchanges.push(Object.assign(entry, { end }));
      act();
    });
    return toPrivateReply(world, who, entry);
  }

  function sendAndWait(who: Who, message) {
    const ids = { messageId: message.message_id, ephemeralId: message.ephemeral_message_id };
    return exchange(who, ids, () => send(message));
  }

  return {
    /** As the config file names the group, and as `Address.chat` does. */
    id: `telegram:${room.chat.id}`,
    screen,

    /** `native` adds or overrides fields of Telegram's own message. */
    async say(who: Who, text: string, { mention, files = [], asBot, native }: SayOptions & { native?: object } = {}) {
      const named = mention === 'bot' ? BOT : mention && USERS[mention];
      const summons = mention === 'bot' && options.privacyMode ? `/ask@${BOT.username}` : `@${named?.username}`;
      const words = named ? `${summons} ${text}` : text;
      const common = { ...(asBot && { from: OTHER_BOT }), ...native };
      if (files.length > 1) common.media_group_id = String(world.newId());
      const messages = (files.length > 0 ? files : [undefined]).map((file, index) =>
        compose(who, index === 0 ? words : '', { ...common, file }),
      );
      const deliveries = messages.map(send);
      await Promise.all(deliveries);
      return {
        message: messages[0],
        redeliver: async () => void (await Promise.all(deliveries.map((delivery) => delivery?.again()))),
        edit: (edited: string) =>
          updates.push(room.chat.id, {
            edited_message: { ...messages[0], text: edited, entities: entitiesIn(edited) },
          }),
      };
    },

    command(who: Who, text: string) {
      const menu = inGroup ? world.menus.get('all_group_chats') : undefined;
      const isEphemeral = menu?.some(({ command, is_ephemeral }) => command === 'errand' && is_ephemeral);
      const typed = `/errand${inGroup ? `@${BOT.username}` : ''} ${text}`.trim();
      return sendAndWait(who, compose(who, typed, {}, isEphemeral));
    },

    press(who: Who, { native }: Sent, key: Key) {
      const id = String(world.newId());
      const query = { id, from: USERS[who], message: native, chat_instance: '1', data: key.callback_data };
      // In a group, what replies to a card is never private.
      const ids = { queryId: id, messageId: inGroup ? undefined : native.message_id };
      return exchange(who, ids, () => updates.push(room.chat.id, { callback_query: query }));
    },

    /** A reply to an ephemeral message is ephemeral too, and comes without its original. */
    answer(who: Who, { native }: Sent, text: string) {
      const isEphemeral = native.message_id === 0;
      return sendAndWait(who, compose(who, text, { reply_to_message: isEphemeral ? undefined : native }, isEphemeral));
    },

    async button(label: string, nth = 0) {
      for (const deadline = Date.now() + BUTTON_WAIT_MS; Date.now() < deadline; await sleep(10)) {
        const all = shown().flatMap((sent) => sent.keys.map((key) => ({ sent, key })));
        const found = all.filter(({ key }) => labelOf(key) === label)[nth];
        if (found) return (who: Who) => this.press(who, found.sent, found.key);
      }
      throw new Error(`No button "${label}" appeared among ${JSON.stringify(this.posts())}`);
    },

    /** Presses the Stop button of the draft on screen. */
    stopDraft() {
      if (!screen.draft?.canStop) throw new Error('No draft with a Stop button is on screen');
      const stopped = { chat: room.chat, message_thread_id: topic, draft_id: screen.draft.id };
      screen.draft = undefined;
      return updates.push(room.chat.id, { stopped_message_generation: stopped });
    },

    channelId: `telegram:${room.chat.id}`,
    posts: () => shown().map(toPost),
    everShown: () => screen.everShown.map(visible),
    spinning: () =>
      Math.max(screen.draft?.until ?? 0, screen.typingUntil) > Date.now() ||
      shown().some(({ keys }) => keys.some(({ text }) => text === 'Stop')),
    /** `matching` lets other texts through, such as the opening of a progress message. */
    spoilSend: (how: Screen['spoilers'][number]['how'], skip = 0, matching?: RegExp) =>
      void screen.spoilers.push({ how, skip, matching }),
  };
}

function toPrivateReply(world: World, who: Who, { alert, replies }: Pick<Exchange, 'alert' | 'replies'>): PrivateReply {
  const posts = replies.map(toPost);
  const prompt = replies.find(({ asks }) => asks);
  return {
    text: [visible(alert ?? ''), ...posts.map(({ text }) => text)].filter(Boolean).join('\n'),
    buttons: posts.flatMap(({ buttons }) => buttons),
    files: posts.flatMap(({ files }) => files),
    click(label) {
      for (const sent of replies) {
        const key = sent.keys.find((one) => labelOf(one) === label);
        if (key) return createChat(world, sent.screen).press(who, sent, key);
      }
      throw new Error(`No button "${label}" in ${JSON.stringify(posts)}`);
    },
    form: prompt && {
      title: visible(prompt.text).split('\n')[0],
      fields: [prompt.asks],
      submit: (values) => createChat(world, prompt.screen).answer(who, prompt, String(values[prompt.asks] ?? '-')),
    },
  };
}
