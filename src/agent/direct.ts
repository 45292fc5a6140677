import type { Call } from '../approvals/call.ts';
import type { Request, Step } from '../conversation/turn.ts';
import { codeBlock, escapeMarkdown } from '../markdown/escape.ts';
import { UserError } from '../support/errors.ts';
import { randomToken } from '../support/token.ts';
import type { Run } from './run.ts';

// `/errand run` is a turn whose one step a person wrote, so it passes the same checks and cards as a model's.

export function directStep({ tools }: Run, { tool: id, input }: NonNullable<Request['call']>): Step {
  const tool = tools.tools.find((candidate) => candidate.id === id);
  if (!tool) throw new UserError(`${id} is no longer one of my tools.`);
  return [{ type: 'tool-call', toolCallId: randomToken(), toolName: tool.offer.name, input }];
}

/** Nothing when the call's card already says it all. */
export function directAnswer({ status, result, card, tool }: Call): string | undefined {
  if (status === 'succeeded') return result ? codeBlock(result) : `${escapeMarkdown(tool)} ran and returned nothing.`;
  if (status === 'failed') return `${escapeMarkdown(tool)} failed:\n\n${codeBlock(result ?? '')}`;
  return card ? undefined : escapeMarkdown(`${tool} did not run. ${result}`);
}
