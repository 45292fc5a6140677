import { z } from 'zod';
import type { Host } from '../../src/channel/host.ts';
import type { Message } from '../../src/channel/message.ts';
import { isObject } from '../../src/support/json.ts';
import type { Bot, Slack } from './client.ts';
import { filesOf, slackMessage, wordsIn } from './contents.ts';
import { interact } from './interactions.ts';
import { type Directory, membershipEvent, noteMembership } from './membership.ts';
import { type NameOf, toReadable } from './mrkdwn.ts';
import { isDirect, toNeutralId, toPlace } from './places.ts';
import { setStatus } from './status.ts';

/** Resolves when the payload may be acknowledged, and rejects when it must not be. */
export type Dispatch = (payload: unknown, host: Host) => Promise<void>;

const messageEvent = slackMessage.extend({
  type: z.enum(['message', 'app_mention']),
  user: z.string(),
  channel: z.string(),
  edited: z.unknown().optional(),
});
const stopEvent = z.object({
  type: z.literal('agent_session_stopped'),
  user: z.string(),
  channel: z.string(),
  thread_ts: z.string(),
});
const knownEvent = z.discriminatedUnion('type', [messageEvent, stopEvent, membershipEvent]);

const HUMAN_SUBTYPES = new Set(['file_share', 'thread_broadcast', 'me_message']);
const ANY_MENTION = /<(@|!(subteam|here|channel|everyone))/;

/** Takes the place of Bolt's `App`, which acknowledges an event before any listener has stored it. */
export function createDispatch(slack: Slack, directory: Directory): Dispatch {
  const { people } = directory;
  const toMessage = messageReader(slack.bot, people.knownName);
  return async (payload, host) => {
    if (!isObject(payload)) return;
    if (payload.type === 'app_rate_limited')
      return slack.log.warn('Slack is dropping events: its hourly cap is reached');
    if (payload.type !== 'event_callback') return interact(slack, people, payload, host);

    const { data: event } = knownEvent.safeParse(payload.event);
    if (event?.type === 'agent_session_stopped') {
      const place = toPlace(slack.bot, event.user, { chat: event.channel, thread: event.thread_ts });
      await host.stop({ person: { id: toNeutralId(event.user) }, place });
      // Slack leaves the status to the app, and there may be no turn left to end it.
      setStatus(slack, place.replyTo, 'active').catch((error: unknown) =>
        slack.log.warn({ error }, 'The status of a stopped Slack thread could not be reset'),
      );
    } else if (event && 'ts' in event) {
      const message = toMessage(event);
      if (message) await host.receive(message);
    } else if (event) {
      await noteMembership(directory, event, host);
    }
  };
}

function messageReader(bot: Bot, nameOf: NameOf) {
  const ownMention = new RegExp(`<@${bot.userId}(?:\\|[^<>]*)?>[:,]? ?`, 'g');

  return (event: z.infer<typeof messageEvent>): Message | undefined => {
    const { user, channel, ts, thread_ts: thread = ts, subtype, attachments } = event;
    if (event.bot_id || event.edited || user === bot.userId || user === 'USLACKBOT') return;
    if (subtype && !HUMAN_SUBTYPES.has(subtype)) return;

    const written = event.text ?? '';
    const text = written.replace(ownMention, '');
    const forBot = text !== written || event.type === 'app_mention' || isDirect(channel);
    // Talk outside any thread cannot be a follow-up, so it is not even stored.
    if (!forBot && thread === ts) return;

    const shared = toReadable(wordsIn(attachments), nameOf);
    return {
      // A mention comes as two events, and in a shared channel under either team, but always with this pair.
      id: toNeutralId(`${channel}:${ts}`),
      sender: { id: toNeutralId(user) },
      place: toPlace(bot, user, { chat: channel, thread, message: ts }),
      text: toReadable(text, nameOf).trim(),
      addressedTo: forBot ? 'bot' : ANY_MENTION.test(text) ? 'others' : 'unclear',
      attachments: filesOf(event),
      quote: shared ? { author: attachments?.[0]?.author_name ?? 'Attachment', text: shared } : undefined,
      inExistingThread: thread !== ts,
    };
  };
}
