import { isDeepStrictEqual } from 'node:util';
import { isObject } from '../support/json.ts';
import type { SettingsDocument } from './schema.ts';

/** Named things that chat and the file both add to, so that neither owns the whole. */
const COLLECTIONS = /^(servers|bots|groups|links|limits|retention|bots\/[^/]+\/(tools|providers|limits))$/;
/** Lists that chat and the file both add to. */
const SETS = /^(admins|spaces|communities|groups\/[^/]+|bots\/[^/]+\/(channels|delegates|builtIns|knowledge))$/;
/** Settings whose fields only make sense together. */
const WHOLES = /^servers\/[^/]+\/auth$/;

/** Carries over to `current` what changed in a file from `before` to `after`, and leaves everything else alone. */
export const mergeFile = (before: SettingsDocument, after: SettingsDocument, current: SettingsDocument) =>
  merge(before, after, current, []) as SettingsDocument;

function merge(before: unknown, after: unknown, current: unknown, path: string[]): unknown {
  if (isDeepStrictEqual(before, after)) return current;
  const where = path.join('/');
  if (SETS.test(where)) {
    const merged = mergeSet(before, after, current);
    return merged.length > 0 || after ? merged : undefined;
  }

  const wanted = after ?? (COLLECTIONS.test(where) ? {} : undefined);
  if (!isObject(wanted) || !isObject(current) || WHOLES.test(where)) return after;

  const earlier = isObject(before) ? before : {};
  const keys = new Set([current, earlier, wanted].flatMap(Object.keys));
  const entries = [...keys].map((key) => [key, merge(earlier[key], wanted[key], current[key], [...path, key])]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function mergeSet(...lists: unknown[]): unknown[] {
  const [before = [], after = [], current = []] = lists as (unknown[] | undefined)[];
  const kept = current.filter((item) => after.includes(item) || !before.includes(item));
  return [...kept, ...after.filter((item) => !before.includes(item) && !current.includes(item))];
}

export type Change = { path: string[]; before: unknown; after: unknown };

export function changesBetween(before: unknown, after: unknown, path: string[] = []): Change[] {
  if (isDeepStrictEqual(before, after)) return [];
  const [earlier, later] = COLLECTIONS.test(path.join('/')) ? [before ?? {}, after ?? {}] : [before, after];
  if (!isObject(earlier) || !isObject(later)) return [{ path, before, after }];
  const keys = new Set([earlier, later].flatMap(Object.keys));
  return [...keys].flatMap((key) => changesBetween(earlier[key], later[key], [...path, key]));
}

export const describeChange = ({ path, before, after }: Change): string =>
  `${before === undefined ? 'Added' : after === undefined ? 'Removed' : 'Changed'} ${path.join('.')}`;
