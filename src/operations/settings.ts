import { z } from 'zod';
import { count } from '../settings/values.ts';

const days = count.max(36_500).optional();

/** Nothing is deleted until these are set. */
export const retentionSettings = z.strictObject({ conversationDays: days, auditDays: days }).prefault({});
