// The SDK fails a whole listing over one malformed tool. So it reads a well-formed stand-in for each, which carries
// the tool as it was listed.
import type { JSONRPCMessage, Tool as McpTool } from '@modelcontextprotocol/client';
import { isObject, type JsonObject } from '../support/json.ts';

/** It keeps the schema's `x-mcp-header` annotations, since the SDK leaves out a tool whose own are invalid. */
function standIn(listed: JsonObject) {
  const { $schema, required, properties, ...schema } = isObject(listed.inputSchema) ? listed.inputSchema : {};
  const inputSchema = { ...schema, type: 'object', ...(isObject(properties) && { properties }) };
  return { name: typeof listed.name === 'string' ? listed.name : '', inputSchema, _meta: { listed } };
}

export function withStandIns(message: JSONRPCMessage): JSONRPCMessage {
  if (!('result' in message) || !Array.isArray(message.result.tools)) return message;
  const tools = message.result.tools.filter(isObject).map(standIn);
  return { ...message, result: { ...message.result, tools, nextCursor: message.result.nextCursor ?? undefined } };
}

export const asListed = ({ _meta }: McpTool): unknown => _meta?.listed;
