import { createHash } from 'node:crypto';
import { z } from 'zod';
import { cleanJson } from '../store/clean.ts';
import { isObject, type Json, type JsonObject } from '../support/json.ts';
import type { Redact } from './credential.ts';

/** What a server says about a tool: all that can reach a model or an admin, and so all that is pinned. */
export type Definition = { name: string; description: string; inputSchema: Json; hints: JsonObject };

const MAX_NAME_CHARS = 256;

/** Lenient, so that one odd tool is set aside later and does not fail its server's listing. */
const listedTool = z.object({
  name: z.string().min(1).max(MAX_NAME_CHARS),
  description: z.string().catch(''),
  inputSchema: z.custom<Json>().optional(),
  parameters: z.custom<Json>().optional(),
  annotations: z.custom<JsonObject>(isObject).catch({}),
});

/** The named tools of a listing, fit to be stored. Of two with one name, the first counts. */
export function readDefinitions(listing: unknown[], redact: Redact): Definition[] {
  const definitions = new Map<string, Definition>();
  const safe = JSON.parse(cleanJson(listing), (_key, value) => (typeof value === 'string' ? redact(value) : value));
  for (const item of safe) {
    const tool = listedTool.safeParse(item).data;
    if (!tool || definitions.has(tool.name)) continue;
    const { name, description, inputSchema, parameters, annotations } = tool;
    definitions.set(name, { name, description, inputSchema: inputSchema ?? parameters ?? {}, hints: annotations });
  }
  return [...definitions.values()];
}

/** A replacer for `JSON.stringify`. The order of keys means nothing, and some servers change it at every start. */
export const sortKeys = (_key: string, value: unknown): unknown =>
  isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

export const digest = (...values: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(values, sortKeys)).digest('hex').slice(0, 24);
