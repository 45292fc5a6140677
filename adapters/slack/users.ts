import { z } from 'zod';
import type { Slack } from './client.ts';
import { unlessRefused } from './errors.ts';

const flag = z.boolean().nullish();

/** The part of a user object that says where the person belongs. */
export const slackUser = z.object({
  id: z.string().optional(),
  team_id: z.string().optional(),
  enterprise_user: z.object({ teams: z.array(z.string()).optional() }).optional(),
  deleted: flag,
  is_bot: flag,
  is_restricted: flag,
  is_ultra_restricted: flag,
  is_stranger: flag,
});
export type SlackUser = z.infer<typeof slackUser>;

export const fetchUser = async (web: Slack['web'], id: string) =>
  (await web.users.info({ user: id }).catch(unlessRefused('user_not_found', 'user_not_visible')))?.user;

/** The workspaces that the person fully belongs to. */
export const teamsOf = (user: SlackUser): string[] =>
  user.deleted || user.is_restricted || user.is_ultra_restricted || user.is_stranger || user.is_bot
    ? []
    : [user.team_id ?? [], user.enterprise_user?.teams ?? []].flat();
