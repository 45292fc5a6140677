import type { Interaction } from '../channel/host.ts';
import { type Place, platformOf, type SpaceId } from '../channel/message.ts';
import { adapterFor, type Core } from '../core.ts';
import type { Audience, Settings } from '../settings/schema.ts';
import { principalsOf } from './people.ts';

/** A team's members may use tools. A community's get only the tools opened to them, and never approve their own. */
export type Circle = 'team' | 'community';

/** A person in a place, as the policy sees them. */
export type Standing = {
  circle: Circle;
  admin: boolean;
  name?: string;
  /** Every name that covers them, their own account first. */
  principals: string[];
  /** Every name that covers the place. */
  places: string[];
  /** Guests or people from other companies can read the place. */
  amongOutsiders: boolean;
};

export type Refusal = { refusal: string };

const CLOSED_SPACE = 'I am not open here yet. An Errand admin can open this place with `/errand space add`.';
const NOT_A_MEMBER = 'I only work for full members of the places that I am open in. Ask an Errand admin for access.';

/** What the space was opened as, if it was. */
export function circleOf(core: Pick<Core, 'adapters'>, settings: Settings, space: SpaceId): Circle | undefined {
  if (settings.communities.includes(space)) return 'community';
  const isHome = core.adapters.get(platformOf(space))?.homeSpace === space;
  return isHome || settings.spaces.includes(space) ? 'team' : undefined;
}

export const namesOfPlace = ({ channel, space, remote, replyTo }: Place): string[] =>
  space ? [channel, space] : [channel, remote ? replyTo.platform : 'direct'];

export const admits = (
  { who, where }: Audience,
  { principals, places }: Pick<Standing, 'principals' | 'places'>,
): boolean =>
  (who?.some((name) => principals.includes(name)) ?? true) && (where?.some((name) => places.includes(name)) ?? true);

/**
 * What a person may do in a place. Outside any space they have the rights of the best one that they belong to.
 * `present` is false when they did not just act there themselves, so that the platform is asked whether they still belong.
 */
export async function standingOf(
  core: Core,
  settings: Settings,
  { person, place }: Interaction,
  present = true,
): Promise<Standing | Refusal> {
  const adapter = adapterFor(core, platformOf(person.id));
  const principals = [person.id, ...(await principalsOf(core, settings, person.id))];
  const admin = principals.includes('admins');
  const spaces = place.space ? [place.space] : [adapter.homeSpace, ...settings.spaces, ...settings.communities];
  const standing = async (circle: Circle, name: string | undefined): Promise<Standing> => {
    const amongOutsiders = Boolean(place.space && (await adapter.hasOutsiders?.(place)));
    return { circle, admin, name, principals, places: namesOfPlace(place), amongOutsiders };
  };

  for (const space of spaces) {
    if (!space || platformOf(space) !== adapter.platform) continue;
    const circle = circleOf(core, settings, space);
    if (!circle) return { refusal: CLOSED_SPACE };
    const { member, name = person.name } = await adapter.lookUp(person.id, space, present && space === place.space);
    if (member || admin) return standing(admin && !place.space ? 'team' : circle, name);
  }
  return admin ? standing('team', person.name) : { refusal: NOT_A_MEMBER };
}
