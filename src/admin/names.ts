// Turns what someone typed for a person or a place into the name that settings use.
import { platformOf } from '../channel/message.ts';
import type { Caller } from '../commands/action.ts';
import { isGroup } from '../settings/contradictions.ts';
import { idsIn, platformProblem } from '../settings/platforms.ts';
import { UserError } from '../support/errors.ts';

type Naming = {
  /** Mentions that an adapter passed on as they were typed, and the kind of id that each holds. */
  mentions: [pattern: RegExp, kind: string][];
  ways: string;
};

const PEOPLE: Naming = {
  mentions: [
    [/^<@&(\d+)>$/, 'role:'],
    [/^<!subteam\^(\w+)(?:\|.*)?>$/, 'group:'],
    [/^<@!?(\w+)(?:\|.*)?>$/, ''],
  ],
  ways: 'a person as `platform:id`, or `me`',
};
const PLACES: Naming = { mentions: [[/^<#(\w+)(?:\|.*)?>$/, '']], ways: 'a place as `platform:id`, or `here`' };

/** Not a link to a profile or a channel. */
const FULL_ID = /^([a-z]+)(:[^\s/]\S*)$/i;
/** Strict, so that a name is not taken for an id. */
const BARE_ID = /^(role:)?(-?\d+|[A-Z][A-Z\d]{2,})$/;

/** A mistyped id that is stored passes, so that it can be taken out. */
function checkPlatform(id: string, { core, settings }: Caller): string {
  const problem = platformProblem(id, core.platforms);
  if (problem && !idsIn(settings).has(id)) throw new UserError(`\`${id}\` will not do: ${problem}`);
  return id;
}

function idOf(typed: string, caller: Caller, { mentions, ways }: Naming): string {
  const { core, person } = caller;
  const platform = platformOf(person.id);
  for (const [pattern, kind] of mentions) {
    if (pattern.test(typed)) return typed.replace(pattern, `${platform}:${kind}$1`);
  }
  if (BARE_ID.test(typed) && person.id !== core.operator) return `${platform}:${typed}`;
  const [, prefix, id] = FULL_ID.exec(typed) ?? [];
  if (prefix) return checkPlatform(prefix.toLowerCase() + id, caller);
  throw new UserError(
    `I cannot tell what "${typed}" stands for. Write ${ways}. \`/errand help\` shows each person their id and the channel's.`,
  );
}

/** The items of a list, which commas or spaces separate. */
export const itemsOf = (typed: string): string[] => [...new Set(typed.match(/<[^<>]*>|[^\s,]+/g))];

/** A person, `admins`, `group:NAME`, or a platform's own group or role. */
export function principalNamed(typed: string, caller: Caller): string {
  if (typed.toLowerCase() === 'me') return caller.person.id;
  if (typed.toLowerCase() === 'admins') return 'admins';
  if (Object.hasOwn(caller.settings.groups, typed) && !BARE_ID.test(typed)) {
    throw new UserError(`Write the group as \`group:${typed}\`.`);
  }
  return idOf(typed, caller, PEOPLE);
}

export function personNamed(typed: string, caller: Caller): string {
  const person = principalNamed(typed, caller);
  if (isGroup(person)) throw new UserError(`\`${person}\` is a group. Name a person.`);
  return person;
}

/** A channel or a whole space. `here` is the channel. */
export const channelNamed = (typed: string, caller: Caller): string =>
  typed.toLowerCase() === 'here' ? caller.place.channel : idOf(typed, caller, PLACES);

/** A channel or a space, `direct` or `mcp`. */
export const placeNamed = (typed: string, caller: Caller): string =>
  /^(direct|mcp)$/i.test(typed) ? typed.toLowerCase() : channelNamed(typed, caller);

/** `here` is the workspace, server or group. */
export function spaceNamed(typed: string, caller: Caller): string {
  const space = typed.toLowerCase() === 'here' ? caller.place.space : channelNamed(typed, caller);
  if (!space) throw new UserError('Run this inside the server or group, or name it like `space=discord:900100`.');
  return space;
}
