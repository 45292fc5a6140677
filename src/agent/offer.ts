import type { LanguageModelV3FunctionTool } from '@ai-sdk/provider';
import { z } from 'zod';
import { isOpenTo } from '../approvals/policy.ts';
import { cut } from '../support/text.ts';
import { splitToolId } from '../tools/ids.ts';
import type { Tool } from '../tools/tool.ts';
import { builtIn } from './built-in.ts';
import { visibleCalls } from './memory.ts';
import type { Run } from './run.ts';
import { estimateTokens } from './transcript.ts';

/** Past either of these, the model gets a search instead of every schema. `share` is of its context. */
const SEARCH_ABOVE = { tools: 64, share: 0.25 };
const MATCHES = 8;
const MAX_FOUND = 32;

// The toolbox gives the same objects until something changes, so what is worked out from them is kept with them.
const sizes = new WeakMap<Tool['offer'], number>();
const searches = new WeakMap<Tool[], Promise<(query: string, limit: number) => { name: string }[]>>();

function tokensOf(tools: Tool[]): number {
  for (const { offer } of tools) if (!sizes.has(offer)) sizes.set(offer, estimateTokens(offer));
  return tools.reduce((sum, { offer }) => sum + (sizes.get(offer) ?? 0), 0);
}

const openTools = ({ tools, standing }: Run) => tools.tools.filter((tool) => isOpenTo(tool, standing));

const builtInsOf = (run: Run) =>
  run.core.features.flatMap(({ builtIns = [] }) => builtIns).filter(({ isOn }) => isOn(run));

function needsSearch(run: Run): boolean {
  const tools = openTools(run);
  return (
    tools.length > SEARCH_ABOVE.tools ||
    (tools.length > MATCHES && tokensOf(tools) > run.bot.contextTokens * SEARCH_ABOVE.share)
  );
}

/** Every tool that a call may name. The policy, not the offer, decides whether it runs. */
export const callableTools = (run: Run): Tool[] => [
  ...run.tools.tools,
  ...builtInsOf(run).map(({ toolFor }) => toolFor(run)),
];

/** The tools that the model is told of for its next step, and the room that they take. */
export async function offeredTools(run: Run): Promise<{ offers?: LanguageModelV3FunctionTool[]; tokens: number }> {
  const builtIns = builtInsOf(run)
    .filter(({ isUseful }) => isUseful(run))
    .map(({ toolFor }) => toolFor(run))
    .filter((tool) => isOpenTo(tool, run.standing));
  const tools = [...(needsSearch(run) ? await foundTools(run) : openTools(run)), ...builtIns];
  const offers = tools.map(
    ({ offer }) => ({ type: 'function', strict: false, ...offer }) as LanguageModelV3FunctionTool,
  );
  return { offers: offers.length > 0 ? offers : undefined, tokens: tokensOf(tools) };
}

/** What this conversation's searches found, worked out again from their queries. The latest stay when there are many. */
async function foundTools(run: Run): Promise<Tool[]> {
  const asked = visibleCalls(run).filter((call) => call.tool === findTools.id && call.attempts > 0);
  const found = await Promise.all(
    asked.slice(-MAX_FOUND).map((call) => searchTools(run, String(call.arguments.query))),
  );
  return [...new Set(found.flat().reverse())].slice(0, MAX_FOUND).reverse();
}

async function searchTools(run: Run, query: string): Promise<Tool[]> {
  const all = run.tools.tools;
  const search =
    searches.get(all) ??
    import('../search/tool-search.ts').then(({ createToolSearch }) => createToolSearch(all.map(({ offer }) => offer)));
  searches.set(all, search);
  const open = new Map(openTools(run).map((tool) => [tool.offer.name, tool]));
  const matches = (await search)(query, MATCHES + all.length - open.size);
  return matches.flatMap(({ name }) => open.get(name) ?? []).slice(0, MATCHES);
}

export const findTools = builtIn({
  name: 'find_tools',
  description: (run) =>
    'Searches the many tools that you have, and makes the best matches callable. Search before you say that you cannot do ' +
    `something. Describe one action in English, and search again for each other action. Servers: ${[...new Set(openTools(run).map(({ id }) => splitToolId(id).server))].join(', ')}.`,
  status: 'Looking for the right tool',
  input: z.object({ query: z.string() }),
  isOn: needsSearch,
  async call({ query }, run) {
    const lines = (await searchTools(run, query)).map(({ offer }) => `${offer.name}: ${cut(offer.description, 200)}`);
    return {
      status: 'succeeded',
      text: lines.length > 0 ? `You can now call:\n${lines.join('\n')}` : 'No tool matches.',
    };
  },
});
