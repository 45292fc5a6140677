import {
  type APIGuild,
  type APIGuildMember,
  type APIOverwrite,
  type APITextChannel,
  type APIThreadChannel,
  ChannelType,
  PermissionFlagsBits,
  Routes,
} from 'discord.js';
import type { PersonId, Place } from '../../src/channel/message.ts';
import { ignoreRefusal } from '../../src/channel/send-error.ts';
import type { Api } from './api.ts';
import { toSnowflake } from './place.ts';

const { Administrator, ManageThreads, ViewChannel } = PermissionFlagsBits;

/** A channel that is hidden from the bot gets no posts from it either, and a turn notices who has left the server. */
export async function isShutOut(api: Api, person: PersonId, { space = '', channel, replyTo }: Place): Promise<boolean> {
  const [guildId, channelId, user] = [toSnowflake(space), toSnowflake(channel), toSnowflake(person)];
  const [guild, member, parent] = await Promise.all([
    api.get<APIGuild>(Routes.guild(guildId)).catch(ignoreRefusal),
    api.get<APIGuildMember>(Routes.guildMember(guildId, user)).catch(ignoreRefusal),
    api.get<APITextChannel>(Routes.channel(channelId)).catch(ignoreRefusal),
  ]);
  if (!guild || !member || !parent) return false;
  const held = permissionsIn(guild, member, parent.permission_overwrites ?? []);
  if (!(held & ViewChannel)) return true;
  if (replyTo.chat === channelId || held & ManageThreads) return false;

  const thread = await api.get<APIThreadChannel>(Routes.channel(replyTo.chat)).catch(ignoreRefusal);
  if (thread?.type !== ChannelType.PrivateThread) return false;
  return !(await api.get(Routes.threadMembers(thread.id, user)).catch(ignoreRefusal));
}

/** The roles' permissions, overwritten for `@everyone`, which has the server's id, then for the roles, then the person. */
function permissionsIn(guild: APIGuild, { user, roles }: APIGuildMember, overwrites: APIOverwrite[]): bigint {
  const union = (sets: string[]) => sets.reduce((all, set) => all | BigInt(set), 0n);
  const own = guild.roles.filter(({ id }) => id === guild.id || roles.includes(id));
  let held = union(own.map(({ permissions }) => permissions));
  if (user.id === guild.owner_id || held & Administrator) return ~0n;
  for (const ids of [[guild.id], roles, [user.id]]) {
    const applying = overwrites.filter(({ id }) => ids.includes(id));
    held = (held & ~union(applying.map(({ deny }) => deny))) | union(applying.map(({ allow }) => allow));
  }
  return held;
}
