import { accountsFeature } from './accounts/feature.ts';
import { adminFeature } from './admin/feature.ts';
import { agentFeature } from './agent/feature.ts';
import { approvalsFeature } from './approvals/feature.ts';
import { everydayFeature } from './commands/feature.ts';
import { consoleFeature } from './console/feature.ts';
import type { Feature } from './feature.ts';
import { knowledgeFeature } from './knowledge/feature.ts';
import { mcpFeature } from './mcp/feature.ts';
import { operationsFeature } from './operations/feature.ts';
import { peopleFeature } from './people/feature.ts';
import { reportsFeature } from './reports/feature.ts';
import { schedulesFeature } from './schedules/feature.ts';

/** In the order that help lists their commands. Code reaches them as `core.features`, so that none imports another. */
export const FEATURES: Feature[] = [
  everydayFeature,
  agentFeature,
  accountsFeature,
  schedulesFeature,
  approvalsFeature,
  peopleFeature,
  adminFeature,
  knowledgeFeature,
  mcpFeature,
  reportsFeature,
  consoleFeature,
  operationsFeature,
];
