// An id with a mistyped platform names nobody, and would go unnoticed. The entry point says which platforms exist.
import { platformOf } from '../channel/message.ts';
import { didYouMean } from '../support/text.ts';
import { principalListsIn } from './contradictions.ts';
import type { BotSettings, Settings } from './schema.ts';
import type { Mistake } from './validate.ts';

type IdList = [path: Mistake['path'], ids: string[] | undefined];

/** What is wrong with the id's platform, if anything. `direct` and the like have none, and a group is Errand's own. */
export function platformProblem(id: string, platforms: string[]): string | undefined {
  const [platform, known] = [platformOf(id), [...platforms, 'group']];
  if (!id.includes(':') || known.includes(platform)) return undefined;
  return `there is no platform called "${platform}".${didYouMean(platform, known) || ` Use ${platforms.join(', ')}.`}`;
}

/** Only new ids count, so that one that is stored keeps nothing from loading or changing. */
export function unknownPlatforms(before: Settings, after: Settings, platforms: string[]): Mistake[] {
  const stored = idsIn(before);
  return [...idListsIn(after)].flatMap(([path, ids = []]) =>
    ids.flatMap((id) => {
      const fix = !stored.has(id) && platformProblem(id, platforms);
      return fix ? { path, fix } : [];
    }),
  );
}

/** Every person and place that the settings name. */
export const idsIn = (settings: Settings): Set<string> =>
  new Set([...idListsIn(settings)].flatMap(([, ids = []]) => ids));

function* idListsIn(settings: Settings): Iterable<IdList> {
  const { groups, links, servers, bots } = settings;
  for (const key of ['admins', 'spaces', 'communities'] as const) yield [[key], settings[key]];
  for (const [name, members] of Object.entries(groups)) yield [['groups', name], members];
  for (const link of Object.entries(links)) yield [['links', link[0]], link];
  for (const [name, { shareResults }] of Object.entries(servers)) {
    if (Array.isArray(shareResults)) yield [['servers', name, 'shareResults'], shareResults];
  }
  for (const [name, bot] of Object.entries(bots)) {
    for (const [path, ids] of [...principalListsIn(bot), ...placeListsIn(bot)]) yield [['bots', name, ...path], ids];
  }
}

function* placeListsIn({ channels, where, tools }: BotSettings): Iterable<IdList> {
  yield [['channels'], channels];
  yield [['where'], where];
  for (const [id, { where, rules = [] }] of Object.entries(tools)) {
    yield [['tools', id, 'where'], where];
    for (const [index, { in: places, askIn }] of rules.entries()) {
      const rule = ['tools', id, 'rules', index];
      yield [[...rule, 'in'], places];
      if (askIn) yield [[...rule, 'askIn'], [askIn]];
    }
  }
}
