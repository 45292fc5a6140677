import type { Feature } from '../feature.ts';
import { findTools } from './offer.ts';
import { askBot } from './tools/delegate.ts';
import { searchKnowledge } from './tools/knowledge.ts';
import { optionalTools } from './tools/optional.ts';
import { withdrawRequest } from './tools/requests.ts';
import { readResult } from './tools/results.ts';

export const agentFeature: Feature = {
  builtIns: [findTools, searchKnowledge, askBot, ...optionalTools, readResult, withdrawRequest],
};
