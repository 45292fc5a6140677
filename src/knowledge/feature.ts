import type { Feature } from '../feature.ts';

export const knowledgeFeature: Feature = {};
