// The events that say who belongs where.
import { z } from 'zod';
import type { Host } from '../../src/channel/host.ts';
import type { Groups } from './groups.ts';
import type { Outsiders } from './outsiders.ts';
import type { People } from './people.ts';
import { toNeutralId } from './places.ts';
import { slackUser } from './users.ts';

export type Directory = { people: People; groups: Groups; outsiders: Outsiders };

export const membershipEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('user_change'), user: slackUser.extend({ id: z.string() }) }),
  z.object({ type: z.enum(['member_joined_channel', 'member_left_channel']), channel: z.string() }),
  z.object({ type: z.literal('subteam_members_changed'), subteam_id: z.string() }),
]);

export async function noteMembership(
  { people, groups, outsiders }: Directory,
  event: z.infer<typeof membershipEvent>,
  host: Host,
): Promise<void> {
  if (event.type === 'subteam_members_changed') return groups.changed(event.subteam_id);
  if (event.type !== 'user_change') return outsiders.channelChanged(event.channel);
  const { user } = event;
  people.forget(user.id);
  outsiders.userChanged(user);
  if (user.deleted && !user.is_bot) await host.personLeft(toNeutralId(user.id));
}
