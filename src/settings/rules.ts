import { z } from 'zod';
import { duration } from './duration.ts';
import { channelId, placeName, principal } from './values.ts';

const scalar = z.union([z.string(), z.number(), z.boolean()], { error: 'write text, a number, true or false' });

const comparison = z
  .strictObject({
    eq: scalar.optional(),
    ne: scalar.optional(),
    in: z.array(scalar).min(1).optional(),
    gt: z.number().optional(),
    gte: z.number().optional(),
    lt: z.number().optional(),
    lte: z.number().optional(),
  })
  .refine((tests) => Object.keys(tests).length > 0, 'add one of eq, ne, in, gt, gte, lt, lte');

/** By argument, with dots for nested ones. All must hold. */
export const conditions = z.record(z.string(), comparison);

const approvers = z.array(principal).min(1);

export const rule = z
  .strictObject({
    when: conditions.optional(),
    /** The requester is one of these. */
    from: z.array(principal).optional(),
    in: z.array(placeName).optional(),
    outcome: z.enum(['allow', 'ask', 'deny']).default('ask'),
    /** By default, the requester. */
    approvers: approvers.optional(),
    quorum: z.int().min(1).max(10).default(1),
    /** Lets a requester who is among the approvers approve their own request. */
    requesterCounts: z.boolean().default(false),
    backup: z.strictObject({ after: duration, approvers }).optional(),
    /** The channel that gets the card, on any platform. The requester then sees only the outcome. */
    askIn: channelId.optional(),
  })
  .superRefine(({ outcome, approvers, quorum, askIn, backup }, context) => {
    const complain = (key: string, message: string) => context.addIssue({ code: 'custom', path: [key], message });
    if (outcome !== 'ask' && (approvers || backup)) complain('outcome', 'only a rule that asks has approvers');
    if (!approvers && quorum > 1) complain('quorum', 'name the approvers too');
    if (!approvers && askIn) complain('askIn', 'name the approvers too');
  });

export type Conditions = z.output<typeof conditions>;
export type Rule = z.output<typeof rule>;
