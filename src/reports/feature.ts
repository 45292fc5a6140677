import type { Feature } from '../feature.ts';
import { audit } from './audit-command.ts';
import { conversations } from './conversations-command.ts';
import { keepDailyTotals } from './daily-totals.ts';
import { usage } from './usage-command.ts';
import { why } from './why.ts';

export const reportsFeature: Feature = { commands: [why, usage, audit, conversations], work: keepDailyTotals };
