import type { Standing } from '../access/standing.ts';
import type { Place } from '../channel/message.ts';
import type { Tool } from '../tools/tool.ts';
import type { Deciders } from './call.ts';

export type Proposal = {
  tool: Pick<Tool, 'settings' | 'unreviewed' | 'account'>;
  standing: Standing;
  place: Place;
  /** The same call was made before in this conversation, and may have run. */
  repeatsUnknown: boolean;
};

export type Ruling = { verdict: 'run' | 'ask'; deciders: Deciders } | { verdict: 'refuse'; reason: string };

/** Whether the model is told of the tool at all. */
export const isOpenTo = ({ settings }: Pick<Tool, 'settings'>, { circle }: Standing): boolean =>
  circle === 'team' || settings.community === true;

/** Says whether a call runs, waits for a person, or is refused. It is asked again just before an approved call starts. */
export function rule({ tool, standing, place, repeatsUnknown }: Proposal): Ruling {
  if (!isOpenTo(tool, standing)) return { verdict: 'refuse', reason: 'This tool is not open to this community.' };
  if (tool.account === 'personal' && place.space) {
    return { verdict: 'refuse', reason: 'This tool uses a personal account, so it works only in a direct message.' };
  }

  const deciders = standing.circle === 'team' || standing.admin ? 'requester' : 'admins';
  const { confirm = true, readOnly = false } = tool.settings;
  if (!confirm && !tool.unreviewed && (readOnly || !repeatsUnknown)) return { verdict: 'run', deciders };
  if (deciders === 'admins' && !place.space) {
    return { verdict: 'refuse', reason: 'An admin must approve this, so ask in the community, where they can see it.' };
  }
  return { verdict: 'ask', deciders };
}
