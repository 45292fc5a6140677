import type { Interaction } from '../channel/host.ts';
import { type PersonId, platformOf, type SpaceId } from '../channel/message.ts';
import { adapterFor, type Core } from '../core.ts';
import type { Settings } from '../settings/schema.ts';

/** A team's members may use tools. A community's get only the tools opened to them, and never approve their own. */
export type Circle = 'team' | 'community';

export type Standing = { circle: Circle; admin: boolean; name?: string };
export type Refusal = { refusal: string };

const CLOSED_SPACE = 'I am not open here yet. An Errand admin can open this place with `/errand space add`.';
const NOT_A_MEMBER = 'I only work for full members of the places that I am open in. Ask an Errand admin for access.';

export const isAdmin = (core: Pick<Core, 'operator'>, settings: Settings, person: PersonId): boolean =>
  person === core.operator || settings.admins.includes(person);

/** What the space was opened as, if it was. */
export function circleOf(core: Pick<Core, 'adapters'>, settings: Settings, space: SpaceId): Circle | undefined {
  if (settings.communities.includes(space)) return 'community';
  const isHome = core.adapters.get(platformOf(space))?.homeSpace === space;
  return isHome || settings.spaces.includes(space) ? 'team' : undefined;
}

/** What a person may do in a place. A direct message has the rights of the best space that they belong to. */
export async function standingOf(
  core: Core,
  settings: Settings,
  { person, place }: Interaction,
): Promise<Standing | Refusal> {
  const adapter = adapterFor(core, place.replyTo.platform);
  const admin = isAdmin(core, settings, person.id);
  const spaces = place.space ? [place.space] : [adapter.homeSpace, ...settings.spaces, ...settings.communities];

  for (const space of spaces) {
    if (!space || platformOf(space) !== adapter.platform) continue;
    const circle = circleOf(core, settings, space);
    if (!circle) return { refusal: CLOSED_SPACE };
    const { member, name = person.name } = await adapter.lookUp(person.id, space, space === place.space);
    if (admin) return { circle: place.space ? circle : 'team', admin, name };
    if (member) return { circle, admin, name };
  }
  return admin ? { circle: 'team', admin, name: person.name } : { refusal: NOT_A_MEMBER };
}
