import { buttonsIn, until } from './interactions.ts';
import { BOT, CHANNEL, OTHER_BOT, onScreen, USERS } from './world.ts';

/** A conversation that begins in `channel`, and moves to a thread as soon as one of its messages has one. */
export function createChat(world, actions, channel) {
  const threads = () => [...world.channels.values()].filter(({ data }) => data.parent_id === channel.data.id);
  const rooms = () => [channel, ...threads()];
  const current = () => threads()[0] ?? channel;
  const ownMessages = () =>
    rooms()
      .flatMap(({ messages }) => messages.filter(({ author }) => author === BOT))
      .sort((a, b) => Number(BigInt(a.id) - BigInt(b.id)));

  /** Whoever follows up before the bot has made the thread makes it themselves. */
  function roomForNext() {
    const [first] = channel.messages.filter(({ author }) => author !== BOT);
    const needsThread = first && channel.data.type === CHANNEL.text && !channel.forbidsThreads && !threads()[0];
    return needsThread ? world.addThread(channel, { id: first.id }) : current();
  }

  return {
    channelId: `discord:${channel.data.parent_id ?? channel.data.id}`,
    channel,
    current,
    ownMessages,

    /** `fields` are Discord's own, such as embeds. */
    async say(who, text, { mention, files, asBot, replyTo, fields } = {}) {
      const tag = mention ? `<@${(USERS[mention] ?? BOT).id}> ` : '';
      const message = world.post(roomForNext(), asBot ? OTHER_BOT : USERS[who], {
        content: tag + text,
        attachments: world.storeFiles(files),
        ...(replyTo && { message_reference: { message_id: replyTo.id }, mentions: [replyTo.author] }),
        ...fields,
      });
      return {
        id: message.id,
        redeliver: async () => world.announce('MESSAGE_CREATE', message),
        async edit(newText) {
          Object.assign(message, { content: tag + newText, edited_timestamp: new Date().toISOString() });
          world.announce('MESSAGE_UPDATE', message);
        },
      };
    },

    posts: () => ownMessages().map((message) => onScreen(world, message)),
    everShown: () => rooms().flatMap(({ everShown }) => everShown),
    spinning: () =>
      rooms().some(({ typingUntil }) => typingUntil > Date.now()) ||
      ownMessages().some(({ content }) => content.includes('⏳')),

    async button(label, nth = 0) {
      const button = await until(() => buttonsIn(ownMessages(), label)[nth]);
      return (who) => actions.press(USERS[who], button);
    },
    command: (who, text, file) => actions.command(current(), USERS[who], text, file),
    suggest: (who, text) => actions.suggest(current(), USERS[who], text),
    spoilSend: (how, skip = 0) => void channel.spoils.push({ how, skip }),
  };
}
