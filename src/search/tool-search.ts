import { isObject, type Json, type JsonObject } from '../support/json.ts';
import { createIndex } from './search-index.ts';
import { termsOf } from './terms.ts';

export interface SearchableTool {
  /** As the model sees it: `server__tool_name`. */
  name: string;
  description: string;
  inputSchema: JsonObject;
}

const MAX_SCHEMA_DEPTH = 8;
const NAME_WEIGHT = 3;

/** Finds tools by what they do. It reads their names, descriptions and parameters, and gives the best first. */
export function createToolSearch<T extends SearchableTool>(tools: readonly T[]): (query: string, limit: number) => T[] {
  const index = createIndex<T>();
  for (const tool of tools) {
    index.add(tool, [
      { terms: termsOf(tool.name.replace('__', ' ')), weight: NAME_WEIGHT },
      { terms: termsOf(tool.description) },
      { terms: termsOf(wordsIn(tool.inputSchema).join(' ')) },
    ]);
  }
  return (query, limit) => index.search(query, limit).map(({ item }) => item);
}

/** The names, descriptions and choices of a schema's parameters, without JSON Schema's own keywords. */
function wordsIn(schema: Json | undefined, depth = 0): string[] {
  if (typeof schema !== 'object' || schema === null || depth > MAX_SCHEMA_DEPTH) return [];
  const { properties, description, enum: choices }: JsonObject = isObject(schema) ? schema : {};
  return [
    ...(isObject(properties) ? Object.keys(properties) : []),
    ...[description, choices].flat().filter((value) => typeof value === 'string'),
    ...Object.values(schema).flatMap((child) => wordsIn(child, depth + 1)),
  ];
}
