import type { PersonId, Place } from '../../src/channel/message.ts';
import { ignoreRefusal } from '../../src/channel/send-error.ts';
import type { Slack } from './client.ts';
import { toSlackId } from './places.ts';

const PAGE = 1000;

/** Without the bot itself. */
export async function membersOf({ web, bot }: Slack, channel: string): Promise<string[]> {
  const members: string[] = [];
  let cursor: string | undefined;
  do {
    const page = await web.conversations.members({ channel, limit: PAGE, cursor });
    members.push(...(page.members ?? []));
    cursor = page.response_metadata?.next_cursor;
  } while (cursor);
  return members.filter((id) => id !== bot.userId);
}

/** A public channel is open to every member. One that Slack hides from the bot gets no posts from it either. */
export async function isShutOut(slack: Slack, person: PersonId, place: Place): Promise<boolean> {
  const channel = toSlackId(place.channel);
  const info = await slack.web.conversations.info({ channel }).catch(ignoreRefusal);
  return Boolean(info?.channel?.is_private) && !(await membersOf(slack, channel)).includes(toSlackId(person));
}
