import type { Standing } from '../access/standing.ts';
import type { Progress } from '../channel/progress.ts';
import type { Lease } from '../conversation/lease.ts';
import type { Turn } from '../conversation/turn.ts';
import type { Core } from '../core.ts';
import type { BotSettings } from '../settings/schema.ts';
import type { BotTools } from '../tools/tool.ts';

/** One stretch of work on a turn, until it ends or waits for a person. */
export interface Stretch {
  core: Core;
  lease: Lease;
  turn: Turn;
  /** Aborts when someone stops the turn. */
  stop: AbortSignal;
  progress: Progress;
  /** What the model has written of a step that is not recorded yet. */
  draft: string;
  /** The latest progress notice of each running call, by its id. */
  notices: Map<string, string>;
  tools: BotTools;
}

/** A stretch whose requester has access. */
export interface Run extends Stretch {
  bot: BotSettings;
  standing: Standing;
}
