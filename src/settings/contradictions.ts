// Mistakes that show only when one setting is held against another.
import { didYouMean } from '../support/text.ts';
import { isBot, MAIN_BOT } from './references.ts';
import type { BotSettings, Settings } from './schema.ts';
import type { Mistake } from './validate.ts';

type Path = Mistake['path'];

/** Whether a principal stands for several people. */
export const isGroup = (principal: string): boolean => /^(admins$|group:|[a-z]+:(group|role):)/.test(principal);

export const contradictionsIn = (settings: Settings): Mistake[] => [
  ...doublyOpened(settings),
  ...groupsForPeople(settings),
  ...chainedLinks(settings),
  ...doublyBound(settings),
  ...namesakes(settings),
  ...Object.entries(settings.bots).flatMap(([name, bot]) =>
    [
      ...unknownServers(bot, settings),
      ...unknownDelegates(name, bot, settings),
      ...unknownGroups(bot, settings),
      ...unreachableQuorums(bot),
    ].map(({ path, fix }) => ({ path: ['bots', name, ...path], fix })),
  ),
];

function unknown(path: Path, kind: string, name: string, known: object): Mistake {
  const hint = didYouMean(name, Object.keys(known)) || ` Add it under ${kind}s.`;
  return { path, fix: `there is no ${kind} called "${name}".${hint}` };
}

const doublyOpened = ({ spaces, communities }: Settings): Mistake[] =>
  communities
    .filter((space) => spaces.includes(space))
    .map((space) => ({ path: ['communities'], fix: `${space} is also under spaces. Keep it in one of the two.` }));

function* groupsForPeople({ admins, groups }: Settings): Iterable<Mistake> {
  const refuse = (path: Path, people: string[]) =>
    people.filter(isGroup).map((group) => ({ path, fix: `${group} is a group. Name each person.` }));
  yield* refuse(['admins'], admins);
  for (const [name, members] of Object.entries(groups)) yield* refuse(['groups', name], members);
}

function* chainedLinks({ links }: Settings): Iterable<Mistake> {
  for (const [account, first] of Object.entries(links)) {
    const path = ['links', account];
    if (first === account) yield { path, fix: 'an account cannot be linked to itself.' };
    else if (links[first])
      yield { path, fix: `${first} is itself linked to ${links[first]}. Link both to one account.` };
  }
}

function* doublyBound({ bots }: Settings): Iterable<Mistake> {
  const owners = new Map<string, string>();
  for (const [name, { channels }] of Object.entries(bots)) {
    for (const channel of channels) {
      const owner = owners.get(channel) ?? name;
      owners.set(channel, owner);
      if (owner === name) continue;
      yield {
        path: ['bots', name, 'channels'],
        fix: `${channel} is also bound to ${owner}. Keep it in one of the two.`,
      };
    }
  }
}

/** A message names a bot in any case, and `Main` would stand idle beside `main`. */
function* namesakes({ bots }: Settings): Iterable<Mistake> {
  const names = [MAIN_BOT, ...Object.keys(bots)];
  for (const name of names) {
    const first = names.find((other) => other.toLowerCase() === name.toLowerCase());
    if (first !== name) yield { path: ['bots', name], fix: `write "${first}", or choose another name.` };
  }
}

function* unknownServers({ tools }: BotSettings, { servers }: Settings): Iterable<Mistake> {
  for (const tool of Object.keys(tools)) {
    const server = tool.slice(0, tool.indexOf('/'));
    if (!Object.hasOwn(servers, server)) yield unknown(['tools', tool], 'server', server, servers);
  }
}

function* unknownDelegates(name: string, { delegates }: BotSettings, { bots }: Settings): Iterable<Mistake> {
  for (const delegate of delegates) {
    if (delegate === name) yield { path: ['delegates'], fix: 'a bot cannot hand a question to itself.' };
    else if (!isBot(bots, delegate)) yield unknown(['delegates'], 'bot', delegate, bots);
  }
}

/** Every list of people in a bot's settings. */
export function* principalListsIn({ who, mcp, tools }: BotSettings): Iterable<[Path, string[] | undefined]> {
  yield [['who'], who];
  yield [['mcp', 'approvers'], mcp.approvers];
  for (const [id, { who, rules = [] }] of Object.entries(tools)) {
    yield [['tools', id, 'who'], who];
    for (const [index, { from, approvers, backup }] of rules.entries()) {
      const rule = ['tools', id, 'rules', index];
      yield [[...rule, 'from'], from];
      yield [[...rule, 'approvers'], approvers];
      yield [[...rule, 'backup', 'approvers'], backup?.approvers];
    }
  }
}

function* unknownGroups(bot: BotSettings, { groups }: Settings): Iterable<Mistake> {
  for (const [path, principals = []] of principalListsIn(bot)) {
    for (const principal of principals) {
      const [, group] = /^group:(.+)/.exec(principal) ?? [];
      if (group && !Object.hasOwn(groups, group)) yield unknown(path, 'group', group, groups);
    }
  }
}

/** A group may grow, so only a list of people can be known to fall short. */
function* unreachableQuorums({ tools }: BotSettings): Iterable<Mistake> {
  for (const [id, { rules = [] }] of Object.entries(tools)) {
    for (const [index, { quorum, approvers, backup }] of rules.entries()) {
      const listed = [...new Set([...(approvers ?? []), ...(backup?.approvers ?? [])])];
      if (!approvers || listed.some(isGroup) || listed.length >= quorum) continue;
      const fix = `${quorum} approvals cannot come from ${listed.length}. List more approvers, or lower it.`;
      yield { path: ['tools', id, 'rules', index, 'quorum'], fix };
    }
  }
}
