import type { StoredTool } from './catalogue.ts';
import { type Definition, sortKeys } from './definition.ts';
import type { ToolChange } from './tool.ts';

const CONTEXT_LINES = 2;
/** Past this many changed lines the two versions are shown whole, since finding the least difference is quadratic. */
const MAX_EDITS = 1000;
/** A model reads these, and a person would not see them. */
const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu;

function toLines({ description, inputSchema, hints }: Definition): string[] {
  const json = (value: unknown) => JSON.stringify(value, sortKeys, 2);
  return `Description: ${description}\nParameters: ${json(inputSchema)}\nHints: ${json(hints)}`
    .replace(INVISIBLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)
    .split('\n');
}

/** What an admin needs to see before accepting a tool, unless it is as it was pinned. */
export async function describeChange(server: string, tool: StoredTool): Promise<ToolChange | undefined> {
  const { name, state, fingerprint } = tool;
  if (state === 'pinned') return undefined;
  const { structuredPatch } = await import('diff');
  const before = state === 'new' ? [] : toLines(tool.pinned);
  const after = toLines(tool.latest);
  const text = (lines: string[]) => lines.map((line) => `${line}\n`).join('');
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_EDITS };
  const hunks = structuredPatch('', '', text(before), text(after), '', '', options)?.hunks ?? [
    { lines: [...before.map((line) => `-${line}`), ...after.map((line) => `+${line}`)] },
  ];
  const difference = hunks.map(({ lines }) => lines.join('\n')).join('\n ...\n');
  return { id: `${server}/${name}`, state, fingerprint, difference };
}
