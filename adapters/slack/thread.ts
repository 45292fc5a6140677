import type { Address, Message, Quote } from '../../src/channel/message.ts';
import { ignoreRefusal } from '../../src/channel/send-error.ts';
import type { Slack } from './client.ts';
import { filesOf, type SlackMessage, slackMessage, wordsIn } from './contents.ts';
import { type NameOf, toReadable } from './mrkdwn.ts';
import type { People } from './people.ts';
import { toNeutralId, toSlackId } from './places.ts';

const PAGE_SIZE = 200;
const MAX_PAGES = 5;
/** Each name costs a call, so only the latest speakers are named. The others keep their ids. */
const MAX_NAMES = 20;

type Page = { messages: SlackMessage[]; isLast: boolean };

/** A thread comes oldest first, and a chat's top level newest first. */
async function* pages({ web }: Slack, at: Address, range: { oldest?: string; latest?: string }): AsyncGenerator<Page> {
  let cursor: string | undefined;
  for (let count = 0; count < MAX_PAGES; count++) {
    const query = { channel: at.chat, limit: PAGE_SIZE, include_all_metadata: true, cursor, ...range };
    const page = await (at.thread
      ? web.conversations.replies({ ...query, ts: at.thread })
      : web.conversations.history(query));
    const messages = (page.messages ?? []).flatMap((message) => slackMessage.safeParse(message).data ?? []);
    yield { messages, isLast: !page.has_more };
    cursor = page.response_metadata?.next_cursor;
    if (!cursor) return;
  }
}

export const keyOf = (message: SlackMessage): unknown => message.metadata?.event_payload?.key;

type Matcher = (message: SlackMessage) => boolean;

/** The timestamps of the bot's own matching messages. If Slack will not show the chat, there are taken to be none. */
export async function* ownPosts(slack: Slack, at: Address, matches: Matcher): AsyncGenerator<string> {
  try {
    for await (const { messages } of pages(slack, at, { oldest: at.message })) {
      // Anyone can read a key and put it on a message of their own.
      yield* messages.filter((message) => message.user === slack.bot.userId && matches(message)).map(({ ts }) => ts);
    }
  } catch (error) {
    ignoreRefusal(error);
  }
}

export async function findOwnPost(slack: Slack, at: Address, matches: Matcher): Promise<string | undefined> {
  for await (const ts of ownPosts(slack, at, matches)) return ts;
  return undefined;
}

/** Best effort: some apps may read only one short page a minute. */
export async function readThread(slack: Slack, people: People, { id, place }: Pick<Message, 'id' | 'place'>) {
  const latest = toSlackId(id);
  // Every page starts with the root again.
  const earlier = new Map<string, SlackMessage>();
  let complete = false;
  try {
    for await (const { messages, isLast } of pages(slack, place.replyTo, { latest })) {
      for (const message of messages) if (message.ts < latest) earlier.set(message.ts, message);
      complete = isLast;
    }
  } catch (error) {
    slack.log.info({ error }, 'A Slack thread could not be read in full');
  }
  const messages = [...earlier.values()];
  const speakers = new Set(messages.toReversed().flatMap(({ user, bot_id }) => (user && !bot_id ? [user] : [])));
  await people.learnNames([...speakers].slice(0, MAX_NAMES));
  const quotes = messages.map((message) => toQuote(message, people.knownName));
  return { quotes: quotes.filter(({ text, attachments }) => text || attachments?.length), complete };
}

function toQuote(message: SlackMessage, nameOf: NameOf): Quote {
  const { user, bot_id, bot_profile, username, text, blocks, attachments } = message;
  // A person's blocks only repeat their text, while an app's text only sums up its blocks.
  const body = bot_id ? wordsIn(blocks) || text : text || wordsIn(blocks);
  return {
    author:
      user && !bot_id ? (nameOf(user) ?? toNeutralId(user)) : `${username ?? bot_profile?.name ?? 'An app'} (bot)`,
    text: toReadable(wordsIn([body, wordsIn(attachments)]), nameOf),
    attachments: filesOf(message),
  };
}
