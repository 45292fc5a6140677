import type { LanguageModelV3Message, LanguageModelV3ToolResultOutput } from '@ai-sdk/provider';
import type { Call } from '../approvals/call.ts';
import { type Step, type Turn, toolCallsOf } from '../conversation/turn.ts';
import { cut } from '../support/text.ts';
import { utcMinute } from '../support/time.ts';
import { numbered } from './citations.ts';

/** The model reads a long result a page at a time. */
export const PAGE_CHARACTERS = 16_000;

/** Three bytes to a token overestimates English and is about right for Chinese. */
export const estimateTokens = (value: unknown): number => Math.ceil(Buffer.byteLength(JSON.stringify(value)) / 3);

export type Telling = {
  senderName: string | undefined;
  /** The most of any one text that is told. */
  maxCharacters: number;
  maxResultCharacters: number;
  /** Reasoning is bound to the exact prompt that it came from, so it is replayed only within its own turn. */
  withReasoning: boolean;
  withPassages: boolean;
};

/** A turn as the model reads it. Every call comes with a result, whatever state it is in. */
export function tell(turn: Turn, telling: Telling): LanguageModelV3Message[] {
  const messages: LanguageModelV3Message[] = [
    { role: 'user', content: [{ type: 'text', text: asked(turn, telling) }] },
  ];
  for (const [index, step] of turn.steps.entries()) {
    const content = telling.withReasoning ? step : withoutReasoning(step);
    if (content.length > 0) messages.push({ role: 'assistant', content });
    const results = toolCallsOf(step).map(({ toolCallId, toolName }, position) => {
      const call = turn.calls.find((candidate) => candidate.step === index && candidate.position === position);
      return { type: 'tool-result', toolCallId, toolName, output: outputOf(call, telling) } as const;
    });
    if (results.length > 0) messages.push({ role: 'tool', content: results });
  }
  return messages;
}

function asked(
  { message, context, createdAt, status }: Turn,
  { senderName, maxCharacters, withPassages }: Telling,
): string {
  const who = senderName ? `${senderName} (${message.sender.id})` : message.sender.id;
  const how = status === 'overheard' ? ', not to you' : message.parent ? ', as put to you by another bot' : '';
  const heading = `[${who}, ${utcMinute(createdAt)}${how}]`;
  // Those that a search added later are in that search's result.
  const passages = withPassages ? context?.passages?.slice(0, context.passagesAtFirst) : undefined;
  const shortened = (text: string) => cut(text, maxCharacters, '\n(The rest was cut to fit.)');
  return [
    ...(context?.earlier ? [`[Said earlier, quoted for context]\n${shortened(context.earlier)}\n`] : []),
    ...(passages ? [`[Passages from the knowledge]\n${shortened(numbered(passages)) || 'None match.'}\n`] : []),
    heading,
    shortened(message.text),
    ...(context?.documents ?? []).map(shortened),
  ].join('\n');
}

/** A step's opaque fields may refer to its reasoning, so they go with it. */
function withoutReasoning(step: Step): Step {
  if (!step.some((part) => part.type === 'reasoning')) return step;
  return step.flatMap((part) => (part.type === 'reasoning' ? [] : { ...part, providerOptions: undefined }));
}

function outputOf(call: Call | undefined, telling: Telling): LanguageModelV3ToolResultOutput {
  if (!call) return { type: 'error-text', value: 'This call did not run.' };
  const edited = call.approval.editedBy
    ? `An approver changed the arguments to ${JSON.stringify(call.arguments)}. `
    : '';
  const isError = call.status === 'failed' || call.status === 'refused';
  return { type: isError ? 'error-text' : 'text', value: edited + describe(call, telling) };
}

function describe(call: Call, { maxCharacters, maxResultCharacters }: Telling): string {
  const result = call.result ?? '';
  switch (call.status) {
    case 'succeeded':
    case 'failed':
      return pageOf(call, 0, Math.min(maxCharacters, maxResultCharacters)) || 'It returned nothing.';
    case 'pending':
      return `Not run yet: request ${call.id} is waiting for approval on a card. Only its buttons can approve it.`;
    case 'approved':
    case 'running':
      return 'Approved and under way. There is no result yet.';
    case 'waiting':
      return `Not finished yet. ${call.need?.note ?? 'Another bot is working on it.'}`;
    case 'unknown':
    case 'dismissed':
      return `This call may have run; nobody knows. ${result} Do not repeat it unless you are asked to.`;
    case 'denied':
      if (!call.approval.here && call.decidedBy !== call.requester)
        return 'Denied by its approvers, so it did not run.';
      return `Denied by ${call.deciderName}, so it did not run.${result && ` Their reason: ${result}`}`;
    case 'expired':
      return 'The request expired before anyone approved it, so it did not run.';
    case 'withdrawn':
    case 'refused':
      return `It did not run. ${result}`;
  }
}

export function pageOf({ id, result }: Call, offset: number, length: number): string {
  const whole = result ?? '';
  const page = cut(whole.slice(offset), length, '');
  const next = offset + page.length;
  if (next >= whole.length) return page;
  return `${page}\n[Cut at ${next} characters. For more, call read_result with id "${id}" and offset ${next}.]`;
}
