import type { LanguageModelV3FunctionTool } from '@ai-sdk/provider';
import { isOpenTo } from '../approvals/policy.ts';
import type { Tool } from '../tools/tool.ts';
import { BUILT_INS, findTools } from './built-ins.ts';
import { estimateTokens } from './prompt.ts';
import type { Run } from './run.ts';

/** Past either of these, the model gets a search instead of every schema. `share` is of its context. */
const SEARCH_ABOVE = { tools: 64, share: 0.25 };
const MATCHES = 8;
const MAX_FOUND = 32;

type Shelf = { tools: Tool[]; tokens: number; search?: Promise<(query: string, limit: number) => { name: string }[]> };

/** The toolbox gives the same list until something changes, so what is worked out from one is kept with it. */
const shelves = new WeakMap<Tool[], Map<string, Shelf>>();

function shelfOf({ tools: { tools: all }, standing }: Run): Shelf {
  const byCircle = shelves.get(all) ?? new Map<string, Shelf>();
  let shelf = byCircle.get(standing.circle);
  if (!shelf) {
    const tools = all.filter((tool) => isOpenTo(tool, standing));
    shelf = { tools, tokens: estimateTokens(tools.map(({ offer }) => offer)) };
    shelves.set(all, byCircle.set(standing.circle, shelf));
  }
  return shelf;
}

/** Every tool that a call may name. The policy, not the offer, decides whether it runs. */
export const callableTools = (run: Run): Tool[] => [
  ...run.tools.tools,
  ...BUILT_INS.map(({ toolFor }) => toolFor(run)),
];

/** The tools that the model is told of for its next step, and the room that they take. */
export async function offeredTools(run: Run): Promise<{ offers?: LanguageModelV3FunctionTool[]; tokens: number }> {
  const shelf = shelfOf(run);
  const isLarge = shelf.tools.length > SEARCH_ABOVE.tools || shelf.tokens > run.bot.contextTokens * SEARCH_ABOVE.share;
  const builtIns = BUILT_INS.filter(({ isUseful }) => isUseful(run)).map(({ toolFor }) => toolFor(run));
  const tools = [...(isLarge ? [searchOver(run, shelf), ...(await foundTools(run))] : shelf.tools), ...builtIns];
  const offers = tools.map(
    ({ offer }) => ({ type: 'function', strict: false, ...offer }) as LanguageModelV3FunctionTool,
  );
  return { offers: offers.length > 0 ? offers : undefined, tokens: isLarge ? estimateTokens(offers) : shelf.tokens };
}

function searchOver(run: Run, { tools }: Shelf): Tool {
  const search = findTools.toolFor(run);
  const servers = [...new Set(tools.map(({ id }) => id.slice(0, id.indexOf('/'))))].join(', ');
  return { ...search, offer: { ...search.offer, description: `${search.offer.description} Servers: ${servers}.` } };
}

/** What this conversation's searches found, worked out again from their queries. The latest stay when there are many. */
async function foundTools(run: Run): Promise<Tool[]> {
  const searches = run.lease.turns
    .flatMap(({ calls }) => calls)
    .filter((call) => call.tool === findTools.id && call.attempts > 0);
  const found = await Promise.all(
    searches.slice(-MAX_FOUND).map((call) => searchTools(run, String(call.arguments.query))),
  );
  return [...new Set(found.flat().reverse())].slice(0, MAX_FOUND).reverse();
}

export async function searchTools(run: Run, query: string): Promise<Tool[]> {
  const shelf = shelfOf(run);
  shelf.search ??= import('../search/tool-search.ts').then(({ createToolSearch }) =>
    createToolSearch(shelf.tools.map(({ offer }) => offer)),
  );
  const matches = (await shelf.search)(query, MATCHES);
  return matches.flatMap(({ name }) => shelf.tools.find(({ offer }) => offer.name === name) ?? []);
}
