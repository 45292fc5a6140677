import { z } from 'zod';
import { count, principal } from '../settings/values.ts';

/** How a bot is offered to assistants. */
export const mcpSettings = z
  .strictObject({
    access: z.enum(['off', 'key', 'url']).default('off'),
    search: z.boolean().default(false),
    /** When should an assistant use this bot? */
    description: z.string().optional(),
    /** Who approves the calls of a caller who is not signed in. With nobody, those calls are refused. */
    approvers: z.array(principal).default([]),
  })
  .prefault({});

export const mcpLimits = {
  asksPerMinute: count.default(10),
  searchesPerMinute: count.default(30),
  botAsksPerMinute: count.default(60),
};
