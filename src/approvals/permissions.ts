import { identityOf } from '../access/people.ts';
import type { Core } from '../core.ts';
import { endOfDay } from '../limits/periods.ts';
import type { Conditions } from '../settings/rules.ts';
import type { Settings } from '../settings/schema.ts';
import type { Call, Vote } from './call.ts';
import { meets } from './conditions.ts';
import { mayApprove } from './votes.ts';

/**
 * Spends one use of a permission that covers the call, and gives its granter's vote. A permission is only ever a
 * click given ahead: it counts where that person could approve this very call alone, under today's rules.
 */
export async function voteByPermission(
  context: { core: Core; settings: Settings },
  call: Call,
  conversation: string,
): Promise<Vote | undefined> {
  const { core, settings } = context;
  if (call.approval.quorum > 1) return undefined;
  const permissions = await core.database.prisma.permission.findMany({
    where: {
      holder: identityOf(settings, call.requester),
      tool: call.tool,
      bot: call.bot,
      fingerprint: call.fingerprint ?? '',
      endsAt: { gt: new Date() },
      OR: [{ conversation }, { conversation: null }],
    },
    orderBy: { createdAt: 'asc' },
  });

  for (const { id, bounds, perDay, grantedBy: person, granterName: name } of permissions) {
    if (meets(call.arguments, bounds as Conditions) !== true) continue;
    if (!(await mayApprove(context, call, call.approval, person))) continue;
    if (perDay !== null && (await core.counters.add(`permission:${id}`, 1, endOfDay())).count > perDay) continue;
    return { person, name, at: new Date().toISOString(), attempt: call.attempts, permission: id };
  }
  return undefined;
}
