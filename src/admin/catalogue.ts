// The servers' tools, as admin commands name them.

import type { Caller } from '../commands/action.ts';
import type { Core } from '../core.ts';
import { UserError } from '../support/errors.ts';
import { didYouMean } from '../support/text.ts';
import { splitToolId } from '../tools/ids.ts';
import type { ServerCatalogue } from '../tools/tool.ts';
import { named } from './changes/named.ts';
import { codes } from './wording.ts';

export type ListedTool = ServerCatalogue['tools'][number] & { id: string };

/** Lists the server now if that has never worked, as when no worker runs or an admin has only just signed in. */
export async function catalogueOf({ toolbox, settings }: Core, server: string): Promise<ServerCatalogue> {
  const known = settings.known();
  named('server', server, known.servers);
  const stored = await toolbox.catalogueOf(server, known);
  if (stored.tools.length > 0) return stored;
  await toolbox.refresh(known);
  return toolbox.catalogueOf(server, known);
}

/** What is stored of every server. It asks none. */
export async function listedTools({ core, settings }: Pick<Caller, 'core' | 'settings'>): Promise<ListedTool[]> {
  const lists = Object.keys(settings.servers).map(async (server) => {
    const { tools } = await core.toolbox.catalogueOf(server, settings);
    return tools.map((tool) => ({ ...tool, id: `${server}/${tool.name}` }));
  });
  return (await Promise.all(lists)).flat();
}

/** Each server's `server/*`, then every tool. */
export const toolIds = async (caller: Caller): Promise<string[]> => [
  ...Object.keys(caller.settings.servers).map((server) => `${server}/*`),
  ...(await listedTools(caller)).map(({ id }) => id),
];

/** The ids that `server/name`, a name that only one server has, or `server/start*` stands for. */
export function toolsNamed(typed: string, ids: string[]): string[] {
  if (ids.includes(typed)) return [typed];
  const isFull = typed.includes('/');
  const isPrefix = isFull && typed.endsWith('*');
  const found = ids.filter((id) => (isPrefix ? id.startsWith(typed.slice(0, -1)) : splitToolId(id).name === typed));
  if (found.length > 1 && !isPrefix) throw new UserError(`Say which: ${codes(found)}.`);
  if (found.length > 0) return found;
  const hint = didYouMean(typed, isFull ? ids : ids.map((id) => splitToolId(id).name));
  throw new UserError(`There is no tool "${typed}".${hint} See \`/errand tool list\`.`);
}
