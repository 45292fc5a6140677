import { z } from 'zod';
import { count } from '../settings/values.ts';

/** Nothing is deleted until these are set. */
export const retentionSettings = z
  .strictObject({ conversationDays: count.optional(), auditDays: count.optional() })
  .prefault({});
