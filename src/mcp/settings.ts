import { z } from 'zod';
import { duration } from '../settings/duration.ts';
import { count, principal } from '../settings/values.ts';

/** Assistants give up on a tool after about a minute, whatever progress it reports. */
const LONGEST_WAIT_S = 40;

/** How a bot is offered to assistants. */
export const mcpSettings = z
  .strictObject({
    access: z.enum(['off', 'key', 'url']).default('off'),
    search: z.boolean().default(false),
    /** When should an assistant use this bot? */
    description: z.string().optional(),
    /** Who approves the calls of a caller who is not signed in. With nobody, those calls are refused. */
    approvers: z.array(principal).default([]),
    /** How long `ask` waits before it says that the turn is still running. */
    wait: duration
      .refine((ms) => ms <= LONGEST_WAIT_S * 1000, `use at most ${LONGEST_WAIT_S}s`)
      .prefault(`${LONGEST_WAIT_S}s`),
  })
  .prefault({});

export const mcpLimits = {
  asksPerMinute: count.default(10),
  searchesPerMinute: count.default(30),
  botAsksPerMinute: count.default(60),
};

export type McpSettings = z.output<typeof mcpSettings>;
export type OpenAccess = Exclude<McpSettings['access'], 'off'>;
