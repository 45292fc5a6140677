import type { Standing } from '../access/standing.ts';
import type { Progress } from '../channel/progress.ts';
import type { Lease } from '../conversation/lease.ts';
import type { Turn } from '../conversation/turn.ts';
import type { Core } from '../core.ts';
import type { BotSettings, Settings } from '../settings/schema.ts';
import type { BotTools } from '../tools/tool.ts';

/** One stretch of work on a turn, until it ends or waits for a person. */
export interface Stretch {
  core: Core;
  lease: Lease;
  turn: Turn;
  settings: Settings;
  /** Aborts when someone stops the turn. */
  stop: AbortSignal;
  progress: Progress;
  /** What the model has written of a step that is not recorded yet. */
  draft: string;
  /** The latest progress notice of each running call, by its id. */
  notices: Map<string, string>;
  tools: BotTools;
  /** The calls whose delegates have had their turn in this stretch. */
  handedOver: Set<string>;
  /** Takes a delegated turn as far as it can go. */
  runChild(child: Turn, stop: AbortSignal): Promise<void>;
}

/** A stretch whose requester has access. */
export interface Run extends Stretch {
  botName: string;
  bot: BotSettings;
  standing: Standing;
  /** Resolves to the limit that keeps the model from being asked again, if one does. */
  limitReached: Promise<string | undefined>;
}
