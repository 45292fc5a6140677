import type {
  LanguageModelV3CallOptions,
  LanguageModelV3ReasoningPart,
  LanguageModelV3StreamPart,
  LanguageModelV3TextPart,
} from '@ai-sdk/provider';
import type { Step } from '../conversation/turn.ts';
import type { Model } from './models.ts';

/** Reasoning models can think this long without a word. */
const SILENCE_LIMIT_MS = 180_000;
/** Far above any model's output limit, so it only ends a stream that would not end. */
const MAX_STEP_CHARACTERS = 2_000_000;

export type Streamed = { step: Step; inputTokens: number; outputTokens: number; cutOff: boolean };

type Request = Pick<LanguageModelV3CallOptions, 'prompt' | 'tools'> & {
  stop: AbortSignal;
  onText(delta: string): void;
};

/** Asks the model once, and gathers its stream into a step with the provider's opaque fields in place. */
export async function streamStep(model: Model, { prompt, tools, stop, onText }: Request): Promise<Streamed> {
  const request = new AbortController();
  const abort = () => request.abort(stop.reason);
  const silence = setTimeout(() => request.abort(new Error('The model went silent')), SILENCE_LIMIT_MS);
  stop.addEventListener('abort', abort);
  try {
    const { stream } = await model.api.doStream({
      prompt,
      tools,
      providerOptions: model.options,
      abortSignal: request.signal,
    });
    const gatherer = createGatherer(onText);
    const reader = stream.getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      silence.refresh();
      gatherer.take(read.value);
    }
    return gatherer.result();
  } catch (error) {
    request.abort(error);
    throw error;
  } finally {
    clearTimeout(silence);
    stop.removeEventListener('abort', abort);
  }
}

function createGatherer(onText: (delta: string) => void) {
  const step: Step = [];
  const open = new Map<string, LanguageModelV3TextPart | LanguageModelV3ReasoningPart>();
  let characters = 0;
  let ending: Omit<Streamed, 'step'> | undefined;

  function take(event: LanguageModelV3StreamPart) {
    if ('delta' in event) characters += event.delta.length;
    if (characters > MAX_STEP_CHARACTERS) throw new Error('The model did not stop writing');

    switch (event.type) {
      case 'text-start':
      case 'reasoning-start': {
        const part = { type: event.type === 'text-start' ? 'text' : 'reasoning', text: '' } as const;
        open.set(`${part.type} ${event.id}`, part);
        step.push(part);
        return extend(event, '');
      }
      case 'text-delta':
        onText(event.delta);
        return extend(event, event.delta);
      case 'reasoning-delta':
        return extend(event, event.delta);
      case 'text-end':
      case 'reasoning-end':
        return extend(event, '');
      case 'tool-call': {
        const { toolCallId, toolName, input, providerMetadata: providerOptions } = event;
        step.push({ type: 'tool-call', toolCallId, toolName, input: parseInput(input), providerOptions });
        return;
      }
      case 'finish': {
        const { usage, finishReason } = event;
        if (finishReason.unified === 'error') throw new Error(`The model ended with ${finishReason.raw ?? 'an error'}`);
        const cutOff = finishReason.unified === 'length' || finishReason.unified === 'content-filter';
        ending = { inputTokens: usage.inputTokens.total ?? 0, outputTokens: usage.outputTokens.total ?? 0, cutOff };
        return;
      }
      case 'error':
        throw event.error;
    }
  }

  function extend(
    event: Extract<LanguageModelV3StreamPart, { type: `${'text' | 'reasoning'}-${string}` }>,
    text: string,
  ) {
    const part = open.get(`${event.type.startsWith('text') ? 'text' : 'reasoning'} ${event.id}`);
    if (!part) return;
    part.text += text;
    if (event.providerMetadata) part.providerOptions = event.providerMetadata;
  }

  function result(): Streamed {
    if (!ending) throw new Error('The model broke off');
    return { ...ending, step: step.filter((part) => part.type !== 'text' || part.text !== '') };
  }

  return { take, result };
}

/** What is not JSON stays text, and is refused as arguments. */
function parseInput(input: string): unknown {
  try {
    return JSON.parse(input.trim() || '{}');
  } catch {
    return input;
  }
}
