import type {
  LanguageModelV3ReasoningPart,
  LanguageModelV3TextPart,
  LanguageModelV3ToolCallPart,
} from '@ai-sdk/provider';
import type { Call } from '../approvals/call.ts';
import type { Message } from '../channel/message.ts';
import type { Passage } from '../knowledge/knowledge.ts';
import type { TurnStatus } from '../store/generated/enums.ts';
import type { Json, JsonObject } from '../support/json.ts';

/** What a turn is asked to do. It is fixed when the turn is stored. */
export type Request = Message & {
  /** The bot that must answer, when neither the place nor the text decides. */
  bot?: string;
  /** Nobody typed it just now, as with a schedule, so the platform is asked whether its sender still belongs. */
  unattended?: boolean;
  /** The turn whose bot handed this question over. */
  parent?: number;
  /** The command that the message stands for. */
  command?: string;
  /** `/errand run`: make this one call, with no model. */
  call?: { tool: string; input: JsonObject };
};

export type StepPart = LanguageModelV3TextPart | LanguageModelV3ReasoningPart | LanguageModelV3ToolCallPart;

/** One response of the model. Its nth tool call is the turn's call at this step and position n. */
export type Step = StepPart[];

/** What was gathered about a message before the model first saw it. */
export type TurnContext = {
  senderName?: string;
  /** What was said in the thread before Errand joined it, or in the message that was replied to. */
  earlier?: string;
  /** The text of attached documents, and a line for each file that could not be read. */
  documents?: string[];
  /** What the bot's knowledge gave for this turn, in the order of the numbers that the model cites. */
  passages?: Passage[];
  /** How many of them came with the question. */
  passagesAtFirst?: number;
  /** Ids of `File` rows. */
  images?: string[];
};

/** An earlier turn's result is read and told only this far. The rest is a `read_result` away. */
export const EARLIER_RESULT_CHARACTERS = 4000;

export type Turn = {
  id: number;
  status: TurnStatus;
  message: Request;
  createdAt: string;
  startedAt: string | null;
  bot: string | null;
  context: TurnContext | null;
  steps: Step[];
  calls: Call[];
  told: number;
  waits: number;
  failures: number;
  progress: Json;
  stopped: boolean;
  privacy: 'private' | 'shared' | null;
  /** Why it ended without the model's answer. */
  problem: string | null;
  inputTokens: number;
  outputTokens: number;
};

export const textOf = (step: Step): string => step.map((part) => (part.type === 'text' ? part.text : '')).join('');

/** All that was said in these steps. */
export const wordsOf = (steps: Step[]): string =>
  steps
    .map(textOf)
    .filter((text) => text.trim())
    .join('\n\n');

export const toolCallsOf = (step: Step) => step.filter((part) => part.type === 'tool-call');
