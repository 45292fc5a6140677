import { createRequire } from 'node:module';
import { type CallToolResult, createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { UserError } from '../support/errors.ts';
import { ask, askedToText, askInput, askOutput } from './ask.ts';
import { foundToText, search, searchInput, searchOutput } from './search.ts';
import type { AdmittedVisit } from './visit.ts';

const { version } = createRequire(import.meta.url)('#package');

const handler = createMcpHandler(({ authInfo }) => serverFor(authInfo?.extra as AdmittedVisit));

/** Answers one request of either era. It keeps no session, so any process can take the next one. */
export const serve = (visit: AdmittedVisit, request: Request, parsedBody: unknown): Promise<Response> =>
  handler.fetch(request, {
    parsedBody,
    authInfo: { token: '', clientId: visit.caller.owner, scopes: [], extra: visit },
  });

function serverFor(visit: AdmittedVisit): McpServer {
  const { botName, bot } = visit;
  const server = new McpServer(
    { name: `errand-${botName}`, version },
    { capabilities: { tools: { listChanged: false } } },
  );

  /** The SDK would show any error's message to the caller, and only a `UserError` is written for them. */
  function explain(error: unknown): CallToolResult {
    if (error instanceof UserError) return { isError: true, content: asText(error.message) };
    visit.core.log.error({ error, bot: botName }, 'An MCP call failed');
    return { isError: true, content: asText('Something went wrong on my side, so I cannot say how this ended.') };
  }

  const description = bot.mcp.description ?? bot.description ?? `Ask ${botName}, a team's assistant, a question.`;
  server.registerTool('ask', { description, inputSchema: askInput, outputSchema: askOutput }, (input, { mcpReq }) =>
    ask(visit, input, mcpReq.signal).then(
      (asked) => ({
        content: asText(askedToText(asked)),
        structuredContent: asked,
        isError: asked.status === 'failed',
      }),
      explain,
    ),
  );

  if (bot.mcp.search) {
    const definition = {
      description: `Search the knowledge of ${botName}. Returns passages word for word, each with its page or file.`,
      inputSchema: searchInput,
      outputSchema: searchOutput,
      annotations: { readOnlyHint: true, openWorldHint: false },
    };
    server.registerTool('search', definition, (input) =>
      search(visit, input).then(
        (found) => ({ content: asText(foundToText(found)), structuredContent: found }),
        explain,
      ),
    );
  }
  return server;
}

const asText = (text: string) => [{ type: 'text' as const, text }];
