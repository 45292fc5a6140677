import { peopleIn } from '../access/people.ts';
import { admits, type Standing } from '../access/standing.ts';
import { type PersonId, type Place, platformOf } from '../channel/message.ts';
import type { Rule } from '../settings/rules.ts';
import type { BotSettings, Settings } from '../settings/schema.ts';
import type { JsonObject } from '../support/json.ts';
import type { Tool } from '../tools/tool.ts';
import type { Approval } from './call.ts';
import { describeConditions, meets } from './conditions.ts';

export type Proposal = {
  tool: Pick<Tool, 'settings' | 'unreviewed' | 'account'>;
  args: JsonObject;
  requester: PersonId;
  standing: Standing;
  place: Place;
  bot: Pick<BotSettings, 'mcp'>;
  settings: Settings;
  /** The same call was made before in this conversation, and may have run. */
  repeatsUnknown?: boolean;
  /** The turn has seen results that the rest of the place must not. */
  isPrivate?: boolean;
};

/** A call that runs unasked has an approval too: it says who decides on a retry. */
export type Ruling = { why: string } & ({ verdict: 'run' | 'ask'; approval: Approval } | { verdict: 'refuse' });

/** Says whether a call runs, waits for people, or is refused. It is asked again just before an approved call starts. */
export function rule(proposal: Proposal): Ruling {
  const { tool, standing, place, requester, bot, repeatsUnknown } = proposal;
  const closed = closedBecause(tool, standing);
  if (closed) return { verdict: 'refuse', why: closed };
  const isAnonymous = Boolean(place.remote) && platformOf(requester) === place.replyTo.platform;
  if (isAnonymous && tool.account === 'personal') {
    return { verdict: 'refuse', why: 'This tool uses a personal account, so its caller must sign in.' };
  }

  const { chosen, why } = chooseRule(proposal);
  if (chosen.outcome === 'deny') return { verdict: 'refuse', why };
  const doubt =
    (tool.unreviewed && ' It asks anyway, since no admin has accepted the tool as it is now.') ||
    (repeatsUnknown && !tool.settings.readOnly && ' It asks anyway, since the same call may have run already.');
  const asks = chosen.outcome === 'ask' || Boolean(doubt);
  if (asks && isAnonymous && bot.mcp.approvers.length === 0) {
    return {
      verdict: 'refuse',
      why: 'It needs approval, and this bot has no approvers for callers who are not signed in.',
    };
  }

  const approval = approvalFor(proposal, chosen, isAnonymous);
  if (asks && !approval.here && !chosen.askIn && approval.copies.length < approval.quorum) {
    return { verdict: 'refuse', why: 'Its approvers cannot be reached from here. Ask in a channel that they can see.' };
  }
  return { verdict: asks ? 'ask' : 'run', approval, why: why + (chosen.outcome === 'allow' ? doubt || '' : '') };
}

/** Why the tool is not for this person in this place. The model is then not told of it either. */
export function closedBecause({ settings }: Pick<Tool, 'settings'>, standing: Standing): string | undefined {
  if (standing.circle === 'community' && !settings.community) return 'This tool is not open to this community.';
  if (standing.amongOutsiders && !settings.withOutsiders)
    return 'This tool is not allowed where guests or outsiders can read.';
  return admits(settings, standing) ? undefined : 'This tool is not open to this person in this place.';
}

export const isOpenTo = (tool: Pick<Tool, 'settings'>, standing: Standing): boolean => !closedBecause(tool, standing);

/**
 * The first rule that matches decides. Where an argument is missing or mistyped, each rule that it might have matched
 * stays in the running, and the strictest wins.
 */
function chooseRule({ tool: { settings }, args, standing }: Proposal): { chosen: Rule; why: string } {
  const { rules = [], confirm = true } = settings;
  const usual = {
    chosen: { outcome: confirm ? 'ask' : 'allow', quorum: 1, requesterCounts: false } as Rule,
    why: `${rules.length > 0 ? 'No rule matches' : 'The tool has no rules'}, and confirmation is ${confirm ? 'on' : 'off'}.`,
  };
  const possible = [];
  let sure = usual;
  for (const [index, chosen] of rules.entries()) {
    const finding = admits({ who: chosen.from, where: chosen.in }, standing) && meets(args, chosen.when);
    if (!finding) continue;
    const named = `Rule ${index + 1} (${describeConditions(chosen.when) || 'any arguments'})`;
    const verb = { allow: 'allows it', ask: 'asks for approval', deny: 'denies it' }[chosen.outcome];
    if (finding === true) {
      sure = { chosen, why: `${named} ${verb}.` };
      break;
    }
    possible.push({ chosen, ...finding, why: `${named} ${verb}: ${finding.unclear}, so it is taken to match.` });
  }
  const contenders = [...possible, sure];
  const strictest = contenders.reduce((most, one) => (strictness(one.chosen) > strictness(most.chosen) ? one : most));
  // One set of approvers cannot stand in for another, so there may be no strictest.
  const named = new Set(contenders.flatMap(({ chosen }) => chosen.approvers?.toSorted().join() ?? []));
  if (named.size < 2 || strictest.chosen.outcome === 'deny') return strictest;
  return {
    chosen: { ...usual.chosen, outcome: 'deny' },
    why: `Nobody can say whose approval it needs: ${possible[0]?.unclear}.`,
  };
}

function strictness({ outcome, approvers, quorum, requesterCounts }: Rule): number {
  if (outcome !== 'ask') return outcome === 'deny' ? Number.POSITIVE_INFINITY : 0;
  return approvers ? 2 * quorum + (requesterCounts ? 0 : 1) : 1;
}

function approvalFor(proposal: Proposal, chosen: Rule, isAnonymous: boolean): Approval {
  const { requester, standing, place, bot, settings, isPrivate } = proposal;
  const { quorum, backup, askIn } = chosen;
  const mayApproveOwn = !isAnonymous && (standing.circle === 'team' || standing.admin);
  const standIns = isAnonymous && bot.mcp.approvers.length > 0 ? bot.mcp.approvers : ['admins'];
  const alone = !chosen.approvers && mayApproveOwn;
  const approvers = chosen.approvers ?? (alone ? [requester] : standIns);
  const requesterCounts = alone || (mayApproveOwn && chosen.requesterCounts);

  const here = !askIn && !place.remote && !isPrivate && (alone || place.space !== undefined);
  const people = peopleIn(settings, approvers).filter(
    (person) => requesterCounts || !standing.principals.includes(person),
  );
  const copies = askIn ? [{ channel: askIn }] : here ? [] : people.map((direct) => ({ direct }));
  return { approvers, quorum, requesterCounts, backup, here, copies };
}
